import { useState } from 'react'
import { spec } from '../../client/definition.ts'
import { useAction } from '../api/action.ts'
import type { TenantDefaults as Quotas, TargetKind } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { TARGET_KINDS } from '../jobs/target-kinds.ts'
import { changesTo, mergeSets } from '../ui/changes-to.ts'
import { Dialog, DialogButtons } from '../ui/dialog.tsx'
import { Fact, Facts } from '../ui/facts.tsx'
import { Checkbox, Help, TextField } from '../ui/fields.tsx'
import { useForm } from '../ui/form.ts'
import { duration, number } from '../ui/format.ts'
import { Problems } from '../ui/notice.tsx'
import { keysOf } from '../ui/url-state.ts'

const SaveTenant = graphql(`
  mutation SaveTenant($input: SaveTenantInput!) {
    payload: saveTenant(input: $input) { tenant { id } userErrors { field message } }
  }
`)

const SaveDefaults = graphql(`
  mutation SaveTenantDefaults($input: SaveTenantDefaultsInput!) {
    payload: saveTenantDefaults(input: $input) { defaults { maxLiveJobs } userErrors { field message } }
  }
`)

const COUNTS = {
  maxLiveJobs: 'Live jobs, at most',
  minIntervalSeconds: 'Seconds between fires, at least',
  maxFiresPerHour: 'Fires an hour, at most',
  maxRunning: 'Running at once, at most',
}

const KINDS = spec.targets.filter(({ adminsOnly }) => !adminsOnly).map(({ kind }) => kind as TargetKind)

export function QuotaFacts({ quotas }: { quotas: Omit<Quotas, '__typename'> }) {
  const most = (count?: number | null) => (count == null ? 'No limit' : `Up to ${number(count)}`)
  const { minIntervalSeconds: seconds, allowedTargets } = quotas
  return (
    <Facts>
      <Fact label="Live jobs">{most(quotas.maxLiveJobs)}</Fact>
      <Fact label="Interval">{seconds > 0 ? `At least ${duration(seconds * 1000, 4)}` : 'No limit'}</Fact>
      <Fact label="Fires an hour">{most(quotas.maxFiresPerHour)}</Fact>
      <Fact label="Running at once">{most(quotas.maxRunning)}</Fact>
      <Fact label="Targets">{allowedTargets.map((kind) => TARGET_KINDS[kind].label).join(', ') || 'None'}</Fact>
    </Facts>
  )
}

const valuesOf = (quotas: Omit<Quotas, '__typename'>) => ({
  maxLiveJobs: String(quotas.maxLiveJobs),
  minIntervalSeconds: String(quotas.minIntervalSeconds),
  maxFiresPerHour: String(quotas.maxFiresPerHour ?? ''),
  maxRunning: String(quotas.maxRunning ?? ''),
  allowedTargets: quotas.allowedTargets,
})

function inputOf({ allowedTargets, ...counts }: ReturnType<typeof valuesOf>) {
  const numbers = Object.entries(counts).map(([name, text]) => [name, text ? Number(text) : null])
  return { ...(Object.fromEntries(numbers) as Record<keyof typeof COUNTS, number | null>), allowedTargets }
}

type QuotaDialogProps = { quotas: Omit<Quotas, '__typename'>; tenantKey?: string; onClose: () => void }

/** Edits a tenant's quotas, or else the defaults. What is not touched goes on following its default. */
export function QuotaDialog({ quotas, tenantKey: key, onClose }: QuotaDialogProps) {
  const saveTenant = useAction(SaveTenant)
  const saveDefaults = useAction(SaveDefaults)
  const { busy, problems } = key ? saveTenant : saveDefaults
  const [opened] = useState(valuesOf(quotas))
  const form = useForm(opened, problems)
  const { value: allowed, onChange: allow, error } = form.bind('allowedTargets')

  async function save() {
    const input = changesTo(inputOf(opened), inputOf(form.values))
    input.allowedTargets &&= mergeSets(opened.allowedTargets, input.allowedTargets, quotas.allowedTargets)
    if (await (key ? saveTenant.run({ input: { key, ...input } }) : saveDefaults.run({ input }))) onClose()
  }

  return (
    <Dialog title={key ? `Quotas of ${key}` : 'Default quotas'} onClose={onClose}>
      <form className="stack" {...form.props(save)}>
        <p>
          {key ? 'A field that you empty follows the default again.' : 'They hold for all that have none of their own.'}{' '}
          Jobs that exist are left as they are.
        </p>
        <div className="quota-fields">
          {keysOf(COUNTS).map((name) => (
            <TextField
              key={name}
              label={COUNTS[name]}
              type="number"
              min={name === 'maxRunning' ? 1 : 0}
              max={1_000_000_000}
              placeholder={key || name === 'maxLiveJobs' || name === 'minIntervalSeconds' ? 'Default' : 'No limit'}
              {...form.bind(name)}
            />
          ))}
        </div>
        <fieldset className="field" aria-describedby="tenant-targets">
          <legend>Allowed targets</legend>
          <div className="actions">
            {KINDS.map((kind) => (
              <Checkbox
                key={kind}
                label={TARGET_KINDS[kind].label}
                value={allowed.includes(kind)}
                onChange={(on) => allow(on ? [...allowed, kind] : allowed.filter((other) => other !== kind))}
              />
            ))}
          </div>
          <Help id="tenant-targets" error={error} />
        </fieldset>
        <Problems problems={form.otherProblems} />
        <DialogButtons confirm="Save" busy={busy} onClose={onClose} />
      </form>
    </Dialog>
  )
}
