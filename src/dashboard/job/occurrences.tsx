import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { weekdayAndTime } from '../ui/format.ts'
import { Card } from '../ui/page.tsx'
import { Countdown, Time } from '../ui/time.tsx'
import { localZone } from '../ui/zone.ts'

const NextFragment = graphql(`
  fragment NextOccurrences_job on CronJob { enabled nextOccurrences(count: 5) }
`)

export function NextOccurrences({ job }: { job: FragmentType<typeof NextFragment> }) {
  const { enabled, nextOccurrences } = readFragment(NextFragment, job)
  const hypothetical = !enabled && nextOccurrences.length > 0
  return (
    <Card title={hypothetical ? 'Would fire, if enabled' : 'Next occurrences'} aside={<small>{localZone}</small>}>
      <Occurrences times={nextOccurrences} />
    </Card>
  )
}

export function Occurrences({ times }: { times: string[] }) {
  if (times.length === 0) return <p className="card-body muted">Nothing is scheduled.</p>
  return (
    <ol className="occurrences">
      {times.map((at) => (
        <li key={at}>
          <Time at={at} format={weekdayAndTime} />
          <Countdown to={at} />
        </li>
      ))}
    </ol>
  )
}
