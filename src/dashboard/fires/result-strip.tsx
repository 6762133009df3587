import './result-strip.css'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { dayAndTime } from '../ui/format.ts'
import { outcomeOf } from './outcome.ts'

const StripFragment = graphql(`
  fragment ResultStrip_job on CronJob {
    recentFires { id scheduledFor ...Outcome_fire }
  }
`)

/** A job's recent fires, the newest on the right. Each outcome has a shape of its own. */
export function ResultStrip({ job }: { job: FragmentType<typeof StripFragment> }) {
  const fires = readFragment(StripFragment, job).recentFires.map((fire) => ({ ...fire, ...outcomeOf(fire) }))
  const counts = [...Map.groupBy(fires, ({ label }) => label)].map(
    ([label, { length }]) => `${length} ${label.toLowerCase()}`,
  )

  return (
    <span className="strip" role="img" aria-label={`Recent fires: ${counts.join(', ') || 'none'}`}>
      {fires.map(({ id, scheduledFor, outcome, label }) => (
        <i key={id} data-outcome={outcome} title={`${label} · ${dayAndTime(scheduledFor)}`} />
      ))}
    </span>
  )
}
