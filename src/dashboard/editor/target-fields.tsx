import type { ReactNode } from 'react'
import type { TargetKind } from '../generated/graphql.ts'
import { TARGET_KINDS } from '../jobs/target-kinds.ts'
import { useViewer } from '../shell/viewer.ts'
import { Choice } from '../ui/fields.tsx'
import type { Fields } from '../ui/form.ts'
import { keysOf } from '../ui/url-state.ts'
import { type Draft, prefixOf, targetKindIn } from './draft.ts'
import { SpecField } from './spec-field.tsx'
import { TemplatesField } from './templates-field.tsx'

/** The rows that a kind's form begins with. Each other field follows in a row of its own. */
const FIRST_ROWS: Partial<Record<TargetKind, string[][]>> = {
  WEBHOOK: [['url'], ['method', 'timeoutSeconds']],
  COMMAND: [['agentId', 'timeoutSeconds'], ['command'], ['env']],
}

function KindFields({ form }: { form: Fields<Draft> }) {
  const kind = targetKindIn(form.values)
  const first = FIRST_ROWS[form.values.target] ?? []
  const others = kind.fields.filter(({ name }) => !first.flat().includes(name)).map(({ name }) => [name])
  return [...first, ...others].map((names) => {
    const controls = kind.fields
      .filter(({ name }) => names.includes(name))
      .map((field) => <SpecField key={field.name} form={form} prefix={prefixOf('target', kind)} field={field} />)
    return names.length === 1 ? (
      controls[0]
    ) : (
      <div key={names.join()} className="field-row">
        {controls}
      </div>
    )
  })
}

/** `children` take the place of a job's switch for references. */
export function TargetFields({
  form,
  kinds,
  children,
}: {
  form: Fields<Draft>
  kinds?: string[]
  children?: ReactNode
}) {
  const { allowedTargets, role } = useViewer()
  const kind = form.values.target
  // An agent may always target itself.
  const allowed = new Set([kind, ...allowedTargets, role === 'AGENT' && 'AGENT'])
  const offered = keysOf(TARGET_KINDS).filter((other) => allowed.has(other) && (kinds?.includes(other) ?? true))
  return (
    <div className="card-body stack">
      <Choice
        label="Kind of target"
        options={TARGET_KINDS}
        only={offered}
        hint={TARGET_KINDS[kind].purpose}
        {...form.bind('target')}
      />
      <KindFields key={kind} form={form} />
      {children ?? <TemplatesField form={form} />}
    </div>
  )
}
