import { useState } from 'react'
import { useAction } from '../api/action.ts'
import type { TokenRow_PrincipalFragment as Principal, TargetKind } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { useAnyTenants } from '../tenants/any-tenants.ts'
import { changesTo, mergeSets } from '../ui/changes-to.ts'
import { CloseButton, Dialog, DialogButtons } from '../ui/dialog.tsx'
import { Checkbox, Choice, Help, TextField } from '../ui/fields.tsx'
import { type Binding, useForm } from '../ui/form.ts'
import { nameWithId } from '../ui/format.ts'
import { Problems } from '../ui/notice.tsx'
import { keysOf } from '../ui/url-state.ts'
import { newToken } from './new-token.tsx'
import { EXTRA_TARGETS, ROLES } from './roles.ts'

const CreatePrincipal = graphql(`
  mutation CreatePrincipal($input: CreatePrincipalInput!) {
    payload: createPrincipal(input: $input) { token principal { id name } userErrors { field message } }
  }
`)

const UpdatePrincipal = graphql(`
  mutation UpdatePrincipal($input: UpdatePrincipalInput!) {
    payload: updatePrincipal(input: $input) { principal { id } userErrors { field message } }
  }
`)

const quota = { type: 'number', min: 0, max: 1_000_000_000 }

const valuesOf = (principal?: Principal) => ({
  name: principal?.name ?? '',
  role: principal?.role ?? 'VIEWER',
  maxLiveJobs: String(principal?.maxLiveJobs ?? ''),
  maxFiresPerHour: String(principal?.maxFiresPerHour ?? ''),
  allowedTargets: principal?.allowedTargets ?? [],
  shared: principal?.shared ?? false,
})

function inputOf({ name, role, ...limits }: ReturnType<typeof valuesOf>) {
  const count = (text: string) => (text ? Number(text) : null)
  const agent = { ...limits, maxLiveJobs: count(limits.maxLiveJobs), maxFiresPerHour: count(limits.maxFiresPerHour) }
  return { name: name.trim(), role, ...(role === 'AGENT' && agent) }
}

type PrincipalDialogProps = { principal?: Principal; onClose: () => void }

/** Edits `principal`, or makes a new one. */
export function PrincipalDialog({ principal, onClose }: PrincipalDialogProps) {
  const create = useAction(CreatePrincipal)
  const update = useAction(UpdatePrincipal)
  const { busy, problems } = principal ? update : create
  const [opened] = useState(valuesOf(principal))
  const form = useForm(opened, problems)
  const { role } = form.values
  const { tenant } = useViewer()
  const mayShare = (useAnyTenants() || opened.shared) && !tenant
  // An agent cannot become a person, nor a person an agent.
  const roles = keysOf(ROLES)
    .filter((other) => !principal || (other === 'AGENT') === (principal.role === 'AGENT'))
    .filter((other) => !tenant || other !== 'ADMIN')

  function edits({ id, allowedTargets }: Principal) {
    const changed = changesTo(inputOf(opened), inputOf(form.values))
    changed.allowedTargets &&= mergeSets(opened.allowedTargets, changed.allowedTargets, allowedTargets)
    return { id, ...changed }
  }

  async function save() {
    const saved = await (principal
      ? update.run({ input: edits(principal) })
      : create.run({ input: inputOf(form.values) }))
    if (!saved) return
    onClose()
    if ('token' in saved && saved.token && saved.principal) {
      newToken.set({ token: saved.token, holder: nameWithId(saved.principal) })
    }
  }

  // A token is stored nowhere, so no second try can bring it back. It would only make another.
  if (create.failedWith('NO_REPLY')) {
    return (
      <Dialog title="No reply came from the server" onClose={onClose}>
        <p>If {form.values.name} appears in the list, it was made: rotate it to get its token.</p>
        <CloseButton onClose={onClose} />
      </Dialog>
    )
  }

  return (
    <Dialog title={principal ? `Edit ${nameWithId(principal)}` : 'New token'} onClose={onClose}>
      <form className="stack" {...form.props(save)}>
        <TextField label="Name" required hint="Shown beside everything it does." {...form.bind('name')} />
        <Choice label="Role" options={ROLES} only={roles} hint={ROLES[role].rights} {...form.bind('role')} />
        {role === 'AGENT' && (
          <>
            <div className="field-row">
              <TextField label="Live jobs, at most" placeholder="Default" {...quota} {...form.bind('maxLiveJobs')} />
              <TextField
                label="Fires an hour, at most"
                placeholder="No limit"
                {...quota}
                {...form.bind('maxFiresPerHour')}
              />
            </div>
            <AllowedTargets {...form.bind('allowedTargets')} />
            {mayShare && <Checkbox label="Shared: every tenant may target it" {...form.bind('shared')} />}
          </>
        )}
        <Problems problems={form.otherProblems} />
        <DialogButtons confirm={principal ? 'Save' : 'Create token'} busy={busy} onClose={onClose} />
      </form>
    </Dialog>
  )
}

function AllowedTargets({ value, error, onChange }: Binding<TargetKind[]>) {
  return (
    <fieldset className="field" aria-describedby="allowed-targets">
      <legend>Besides itself and messages, its jobs may target</legend>
      <div className="actions">
        {keysOf(EXTRA_TARGETS).map((kind) => (
          <Checkbox
            key={kind}
            label={EXTRA_TARGETS[kind]}
            value={value.includes(kind)}
            onChange={(allowed) => onChange(allowed ? [...value, kind] : value.filter((other) => other !== kind))}
          />
        ))}
      </div>
      <Help id="allowed-targets" error={error} />
    </fieldset>
  )
}
