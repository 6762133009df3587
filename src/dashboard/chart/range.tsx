import { Choice } from '../ui/fields.tsx'
import { useClock } from '../ui/time.tsx'
import { useUrlState } from '../ui/url-state.ts'

const RANGES = {
  '1h': { label: '1h', bucketSeconds: 60, buckets: 60 },
  '24h': { label: '24h', bucketSeconds: 1800, buckets: 48 },
  '7d': { label: '7d', bucketSeconds: 10_800, buckets: 56 },
  '30d': { label: '30d', bucketSeconds: 43_200, buckets: 60 },
}

/** The chosen span of time. Its `window`, the arguments of `statistics`, moves on one whole bucket at a time. */
export function useRange() {
  const key = useUrlState().choice('range', RANGES) ?? '24h'
  const { bucketSeconds, buckets } = RANGES[key]
  const bucketMs = bucketSeconds * 1000
  const current = useClock((now) => Math.floor(now / bucketMs))
  const since = new Date((current + 1 - buckets) * bucketMs).toISOString()
  return { key, window: { since, bucketSeconds } }
}

export function RangeChoice() {
  const url = useUrlState()
  return (
    <Choice label="Time range" options={RANGES} value={useRange().key} onChange={(range) => url.setBeside({ range })} />
  )
}
