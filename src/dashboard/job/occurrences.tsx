import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { day, weekdayAndTime } from '../ui/format.ts'
import { Card } from '../ui/page.tsx'
import { Countdown, Time } from '../ui/time.tsx'
import { localZone } from '../ui/zone.ts'
import { PauseAndSkip } from './pause-and-skip.tsx'

const NextFragment = graphql(`
  fragment NextOccurrences_job on CronJob {
    enabled
    pausedUntil
    nextOccurrences(count: 5)
    blockedOccurrences(count: 5) { ...Occurrences_blocked }
    ...PauseAndSkip_job
  }
`)

const BlockedFragment = graphql(`
  fragment Occurrences_blocked on BlockedOccurrence { at movedTo reason }
`)

const MOST_LEFT_OUT = 3

export function NextOccurrences({ job }: { job: FragmentType<typeof NextFragment> }) {
  const next = readFragment(NextFragment, job)
  const { enabled, pausedUntil, nextOccurrences, blockedOccurrences } = next
  const hypothetical = !enabled && !pausedUntil && nextOccurrences.length > 0
  return (
    <Card title={hypothetical ? 'Would fire, if enabled' : 'Next occurrences'} aside={<small>{localZone}</small>}>
      <PauseAndSkip job={next} />
      <Occurrences times={nextOccurrences} blocked={blockedOccurrences} />
    </Card>
  )
}

export function Occurrences({
  times,
  blocked: masked = [],
}: {
  times: string[]
  blocked?: FragmentType<typeof BlockedFragment>[]
}) {
  const blocked = readFragment(BlockedFragment, masked)
  const leftOut = blocked.filter(({ movedTo }) => !movedTo)
  if (times.length === 0) return <p className="card-body muted">Nothing is scheduled.</p>
  return (
    <ol className="occurrences">
      {times.map((at) => (
        <li key={at}>
          <Time at={at} format={weekdayAndTime} />
          <Countdown to={at} />
          {blocked
            .filter(({ movedTo }) => movedTo === at)
            .slice(0, 1)
            .map((moved) => (
              <small key={moved.at}>
                Moved from {day(moved.at)}: {moved.reason}
              </small>
            ))}
        </li>
      ))}
      {leftOut.length > 0 && (
        <li>
          <small>
            Left out:{' '}
            {leftOut
              .slice(0, MOST_LEFT_OUT)
              .map(({ at, reason }) => `${day(at)} (${reason})`)
              .join(', ')}
            {leftOut.length > MOST_LEFT_OUT && ' and more'}
          </small>
        </li>
      )}
    </ol>
  )
}
