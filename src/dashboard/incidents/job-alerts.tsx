import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { IncidentItem, MuteItem } from './items.tsx'

const JobFragment = graphql(`
  fragment JobAlerts_job on CronJob { incident { ...IncidentItem_incident } mute { ...MuteItem_mute } }
`)

/** Nothing, unless the job has an open incident or is muted. */
export function JobAlerts({ job }: { job: FragmentType<typeof JobFragment> }) {
  const { incident, mute } = readFragment(JobFragment, job)
  if (!incident && !mute) return null
  return (
    <section className="card" aria-label="Alerts">
      <ul className="feed">
        {incident && <IncidentItem incident={incident} onJobPage />}
        {mute && <MuteItem mute={mute} />}
      </ul>
    </section>
  )
}
