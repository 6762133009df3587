import type { CronJobFilter, CronJobOrder } from '../generated/graphql.ts'
import { useDebounced } from '../ui/debounce.ts'
import { Choice, Select } from '../ui/fields.tsx'
import { SearchBox } from '../ui/search-box.tsx'
import { useUrlState } from '../ui/url-state.ts'
import { LabelPicker } from './label-picker.tsx'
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

const ORDERS = {
  newest: { label: 'Newest first', orderBy: 'NEWEST' },
  name: { label: 'By name', orderBy: 'NAME' },
  next: { label: 'By next fire', orderBy: 'NEXT_FIRE' },
} satisfies Record<string, { label: string; orderBy: CronJobOrder }>

const VIEWS = { '': { label: 'All' }, upcoming: { label: 'Next 24 hours' } }

export function useJobFilter() {
  const url = useUrlState()
  const search = useDebounced(url.get('search').trim())
  const status = url.choice('status', STATUSES) ?? ''
  const target = url.choice('target', TARGETS) ?? ''
  const label = url.get('label')
  const view = url.choice('view', VIEWS) ?? ''
  const sort = url.choice('sort', ORDERS) ?? (view ? 'next' : 'newest')
  const filter: CronJobFilter = {
    ...STATUSES[status].filter,
    search: search || null,
    targetKind: target || null,
    labels: label ? [label] : null,
    dueWithinSeconds: view ? 86_400 : null,
  }
  return {
    status,
    target,
    label,
    view,
    sort,
    filter,
    orderBy: ORDERS[sort].orderBy,
    clear: () => url.set({ search: null, status: null, target: null, label: null, view: null }),
  }
}

export function JobFilters({ hasRows }: { hasRows: boolean }) {
  const url = useUrlState()
  const { status, target, label, view, sort } = useJobFilter()
  return (
    <div className="toolbar job-toolbar">
      <SearchBox label="Search jobs" />
      <Select aria-label="Status" options={STATUSES} value={status} onChange={(status) => url.set({ status })} />
      <Select aria-label="Target" options={TARGETS} value={target} onChange={(target) => url.set({ target })} />
      {/* Counting the labels must not hold up the rows. */}
      {hasRows && <LabelPicker withCounts value={label} onChange={(label) => url.set({ label })} />}
      <Select aria-label="Order" options={ORDERS} value={sort} onChange={(sort) => url.set({ sort })} />
      <Choice label="Which jobs" options={VIEWS} value={view} onChange={(view) => url.set({ view })} />
    </div>
  )
}
