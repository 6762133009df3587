import { maskUrls } from '../../cli/output/mask.ts'
import { same } from '../ui/changes-to.ts'
import { Fact, Facts } from '../ui/facts.tsx'
import { Choice } from '../ui/fields.tsx'
import type { Form } from '../ui/form.ts'
import { localTimes, words } from '../ui/format.ts'
import { Notice } from '../ui/notice.tsx'
import type { Draft } from './draft.ts'
import type { Conflict } from './merge.ts'

const SIDES = { theirs: { label: 'Theirs' }, mine: { label: 'Mine' } }

/** Fields whose labels are not just their names in words. */
const LABELS: Record<string, string> = {
  url: 'URL',
  env: 'Environment',
  stdin: 'Standard input',
  message: 'Prompt',
  everySeconds: 'Every',
  startAt: 'Starts',
  endAt: 'Ends',
  expiresAt: 'Expires',
  maxRuns: 'Run limit',
  maxAttempts: 'Attempts',
}

function labelOf(name: string) {
  const last = name.replace(/.*\./, '')
  return LABELS[last] ?? words(last.replace(/[A-Z]/g, '_$&').toUpperCase())
}

function textOf(side: Partial<Draft>) {
  const texts = Object.values(side).map((value) =>
    Array.isArray(value) ? value.map(({ name, value }) => (value ? `${name} (my value)` : name)).join(', ') : value,
  )
  return maskUrls(localTimes(texts.filter(Boolean).join(' '))) || 'Nothing'
}

export function Conflicts({ conflicts, form }: { conflicts: Conflict[]; form: Form<Draft> }) {
  const holds = (side: Partial<Draft>) => same({ ...form.values, ...side }, form.values)
  return (
    <Notice tone="warning" role="alert" title="You both changed these. Choose, then save again">
      <div className="diff">
        <Facts>
          {conflicts.map((conflict) => (
            <Fact key={conflict.name} label={labelOf(conflict.name)}>
              <div className="conflict">
                <div>
                  <p>Theirs: {textOf(conflict.theirs)}</p>
                  <p>Mine: {textOf(conflict.mine)}</p>
                </div>
                <Choice
                  label={`Whose ${labelOf(conflict.name)} to keep`}
                  options={SIDES}
                  value={holds(conflict.theirs) ? 'theirs' : 'mine'}
                  onChange={(side) => form.setValues({ ...form.values, ...conflict[side] })}
                />
              </div>
            </Fact>
          ))}
        </Facts>
      </div>
    </Notice>
  )
}
