import { X } from 'lucide-react'
import type { CronJobFilter } from '../generated/graphql.ts'
import { useDebounced } from '../ui/debounce.ts'
import { Select } from '../ui/fields.tsx'
import { SearchBox } from '../ui/search-box.tsx'
import { useUrlState } from '../ui/url-state.ts'
import { TARGET_KINDS } from './target-kinds.ts'

const STATUSES = {
  '': { label: 'Any status', filter: {} },
  failing: { label: 'Failing', filter: { failing: true } },
  overdue: { label: 'Overdue', filter: { overdue: true } },
  active: { label: 'Active', filter: { status: ['ACTIVE', 'FIRING'], enabled: true } },
  paused: { label: 'Paused', filter: { status: ['PAUSED'] } },
  draft: { label: 'Draft', filter: { status: ['ACTIVE'], enabled: false } },
  ended: { label: 'Ended', filter: { status: ['COMPLETED', 'FAILED', 'EXPIRED', 'CANCELLED'] } },
} satisfies Record<string, { label: string; filter: CronJobFilter }>

const TARGETS = { '': 'Any target', ...TARGET_KINDS }

export function useJobFilter() {
  const url = useUrlState()
  const search = useDebounced(url.get('search').trim())
  const status = url.choice('status', STATUSES) ?? ''
  const target = url.choice('target', TARGETS) ?? ''
  const label = url.get('label')
  const filter: CronJobFilter = {
    ...STATUSES[status].filter,
    search: search || null,
    targetKind: target || null,
    labels: label ? [label] : null,
  }
  return {
    status,
    target,
    label,
    filter,
    clear: () => url.set({ search: null, status: null, target: null, label: null }),
  }
}

export function JobFilters() {
  const url = useUrlState()
  const { status, target, label } = useJobFilter()
  return (
    <div className="toolbar">
      <SearchBox label="Search jobs" />
      <Select aria-label="Status" options={STATUSES} value={status} onChange={(status) => url.set({ status })} />
      <Select aria-label="Target" options={TARGETS} value={target} onChange={(target) => url.set({ target })} />
      {label && (
        <button type="button" className="button" title="Remove this filter" onClick={() => url.set({ label: null })}>
          Label: {label} <X />
        </button>
      )}
    </div>
  )
}
