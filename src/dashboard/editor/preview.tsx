import { useQuery } from 'urql'
import type { Problem } from '../api/action.ts'
import { explain } from '../api/client.ts'
import { graphql } from '../generated/index.ts'
import { Occurrences } from '../job/occurrences.tsx'
import { useDebounced } from '../ui/debounce.ts'
import { localTimes } from '../ui/format.ts'
import { Card } from '../ui/page.tsx'
import { Skeleton } from '../ui/states.tsx'
import { localZone } from '../ui/zone.ts'
import type { Draft } from './draft.ts'
import { readSchedule } from './input.ts'

const PreviewQuery = graphql(`
  query Preview($schedule: ScheduleInput!) {
    previewSchedule(schedule: $schedule, count: 6) { description occurrences userErrors { field message } }
  }
`)

/** What the server makes of the schedule as it is being typed. */
export function usePreview(draft: Draft) {
  const { schedule, problems: unreadable } = readSchedule(useDebounced(draft))
  const pause = unreadable.length > 0
  const [{ data, error }] = useQuery({
    query: PreviewQuery,
    variables: { schedule },
    pause,
    requestPolicy: 'network-only',
  })
  const problems: Problem[] = pause ? unreadable : (data?.previewSchedule.userErrors ?? [])
  return { ...data?.previewSchedule, problems, error }
}

export function Preview({ preview }: { preview: ReturnType<typeof usePreview> }) {
  const { description, occurrences, problems, error } = preview
  const obstacle = problems.length > 0 ? 'The dates appear once the schedule is valid.' : error && explain(error)
  return (
    <div className="preview">
      <Card title="Preview" aside={<small>{localZone}</small>}>
        <p className={obstacle ? 'card-body muted' : 'preview-words'} aria-live="polite">
          {obstacle ?? localTimes(description ?? '')}
        </p>
        {!obstacle && (occurrences ? <Occurrences times={occurrences} /> : <Skeleton />)}
      </Card>
    </div>
  )
}
