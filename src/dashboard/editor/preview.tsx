import { useState } from 'react'
import { useQuery } from 'urql'
import type { Problem } from '../api/action.ts'
import { explain } from '../api/client.ts'
import { OUTDATED_BY_SAVES } from '../calendars/calendars.ts'
import { graphql } from '../generated/index.ts'
import { Occurrences } from '../job/occurrences.tsx'
import { useDebounced } from '../ui/debounce.ts'
import { localTimes } from '../ui/format.ts'
import { Card } from '../ui/page.tsx'
import { Skeleton } from '../ui/states.tsx'
import { localZone } from '../ui/zone.ts'
import type { Draft } from './draft.ts'
import { readLimits, readSchedule } from './input.ts'
import { MonthView } from './month-view.tsx'

const PreviewQuery = graphql(`
  query Preview($schedule: ScheduleInput!, $except: ExceptInput, $ahead: Int!, $timezone: String, $jobId: ID, $maxRuns: Int, $expiresAt: DateTime) {
    previewSchedule(schedule: $schedule, except: $except, cronJobId: $jobId, maxRuns: $maxRuns, expiresAt: $expiresAt, count: 6) {
      description
      occurrences
      blockedOccurrences { ...Occurrences_blocked }
      month(ahead: $ahead, timezone: $timezone) { ...MonthView_month }
      userErrors { field message }
    }
  }
`)

/** What the server makes of the schedule as it is being typed. */
export function usePreview(draft: Draft, jobId?: string) {
  const settled = useDebounced(draft)
  const { schedule, except, problems: unreadable } = readSchedule(settled)
  const [ahead, setAhead] = useState(0)
  // A schedule with no zone of its own is shown in the reader's.
  const timezone = !except && (schedule.interval || schedule.once) ? localZone : null
  const pause = unreadable.length > 0
  const [{ data, error }] = useQuery({
    query: PreviewQuery,
    variables: { schedule, except, ahead, timezone, jobId, ...readLimits(settled) },
    context: OUTDATED_BY_SAVES,
    pause,
    requestPolicy: 'network-only',
  })
  const problems: Problem[] = pause ? unreadable : (data?.previewSchedule.userErrors ?? [])
  return { ...data?.previewSchedule, problems, error, turnMonth: (by: number) => setAhead(ahead + by) }
}

export function Preview({ preview }: { preview: ReturnType<typeof usePreview> }) {
  const { description, occurrences, blockedOccurrences, month, problems, error, turnMonth } = preview
  const obstacle = problems.length > 0 ? 'The dates appear once the schedule is valid.' : error && explain(error)
  return (
    <div className="preview">
      <Card title="Preview" aside={<small>{localZone}</small>}>
        <p className={obstacle ? 'card-body muted' : 'preview-words'} aria-live="polite">
          {obstacle ?? localTimes(description ?? '')}
        </p>
        {!obstacle && (occurrences ? <Occurrences times={occurrences} blocked={blockedOccurrences} /> : <Skeleton />)}
        {!obstacle && month && <MonthView month={month} onTurn={turnMonth} />}
      </Card>
    </div>
  )
}
