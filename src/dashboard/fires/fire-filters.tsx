import type { FireFilter } from '../generated/graphql.ts'
import { LabelPicker } from '../jobs/label-picker.tsx'
import { Select } from '../ui/fields.tsx'
import { useUrlState } from '../ui/url-state.ts'
import { DAY, dayStart } from '../ui/zone.ts'
import { OUTCOMES } from './outcome.ts'

const RESULTS = {
  '': { label: 'Any result', filter: {} },
  problems: { label: 'Failed, timed out or unknown', filter: { troubled: true } },
  open: { label: 'Pending or running', filter: { status: ['PENDING', 'RUNNING'], includeRuns: true } },
  success: { ...OUTCOMES.SUCCESS, filter: { resultStatus: ['SUCCESS'] } },
  partial: { ...OUTCOMES.PARTIAL, filter: { resultStatus: ['PARTIAL'] } },
  failed: { ...OUTCOMES.FAILED, filter: { resultStatus: ['FAILED'], includeRuns: true } },
  timeout: { ...OUTCOMES.TIMEOUT, filter: { resultStatus: ['TIMEOUT'] } },
  unknown: { ...OUTCOMES.UNKNOWN, filter: { resultStatus: ['UNKNOWN'] } },
  skipped: { ...OUTCOMES.SKIPPED, filter: { resultStatus: ['SKIPPED'] } },
  'handed-off': { ...OUTCOMES.HANDED_OFF, filter: { status: ['HANDED_OFF'] } },
} satisfies Record<string, { label: string; filter: FireFilter }>

const TRIGGERS = { '': 'Any trigger', scheduled: 'Scheduled', manual: 'Manual' }

/** The bounds of a day (2027-01-31) where the browser is. */
function boundsOf(day: string) {
  const midnight = Date.parse(`${day}T00:00Z`)
  if (Number.isNaN(midnight)) return {}
  return {
    since: new Date(dayStart(midnight)).toISOString(),
    until: new Date(dayStart(midnight + DAY) - 1).toISOString(),
  }
}

export function useFireFilter() {
  const url = useUrlState()
  const result = url.choice('result', RESULTS) ?? ''
  const trigger = url.choice('trigger', TRIGGERS) ?? ''
  const day = url.get('day')
  const label = url.get('label')
  const filter: FireFilter = {
    ...RESULTS[result].filter,
    ...boundsOf(day),
    manual: trigger ? trigger === 'manual' : null,
    labels: label ? [label] : null,
  }
  const clear = () => url.set({ result: null, trigger: null, day: null, label: null })
  return { result, trigger, day, label, filter, filtered: Boolean(result || trigger || day || label), clear }
}

export function FireFilters({ ofAllJobs }: { ofAllJobs: boolean }) {
  const url = useUrlState()
  const { result, trigger, day, label } = useFireFilter()
  return (
    <div className="toolbar">
      <Select aria-label="Result" options={RESULTS} value={result} onChange={(result) => url.set({ result })} />
      <Select aria-label="Trigger" options={TRIGGERS} value={trigger} onChange={(trigger) => url.set({ trigger })} />
      <input
        type="date"
        aria-label="Day"
        max="9999-12-31"
        value={day}
        onChange={({ target }) => url.set({ day: target.value }, { replace: true })}
      />
      {ofAllJobs && <LabelPicker value={label} onChange={(label) => url.set({ label })} />}
    </div>
  )
}
