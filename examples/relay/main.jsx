// A live list of jobs with Relay. docs/building-a-dashboard.md explains it.
//
//   cd examples/relay && npx relay-compiler@21 && npx vite
//
// Then open the address that it prints, with #token=TOKEN at its end.
import { Suspense, useMemo, useState } from 'react'
import { createRoot } from 'react-dom/client'
import {
  fetchQuery,
  graphql,
  RelayEnvironmentProvider,
  useFragment,
  useLazyLoadQuery,
  useSubscription,
} from 'react-relay'
import { environment } from './environment.js'

// An edit replaces a job, and gives it a new id. Its lineage keeps one id, so a row shows the lineage's current job.
const ROW = graphql`
  fragment mainRow on Lineage {
    current { name status nextFireAt lastFire { status result { status } } }
  }
`

const JOBS = graphql`
  query mainJobsQuery {
    eventCursor
    cronJobs(first: 100, orderBy: NAME) { nodes { lineage { id ...mainRow } } }
  }
`

const JOB_EVENTS = graphql`
  subscription mainJobsSubscription($after: String) {
    cronJobChanged(after: $after) { cursor change cronJob { replacesCronJobId lineage { ...mainRow } } }
  }
`

const FIRE_EVENTS = graphql`
  subscription mainFiresSubscription($after: String) {
    fireStatusChanged(after: $after) { cursor resultStatus fire { cronJob { name lineage { ...mainRow } } } }
  }
`

function Row({ lineage }) {
  const job = useFragment(ROW, lineage).current
  return (
    <tr>
      <th scope="row">{job.name}</th>
      <td>{job.status}</td>
      <td>{job.nextFireAt && new Date(job.nextFireAt).toLocaleString()}</td>
      <td>{job.lastFire?.result?.status ?? job.lastFire?.status}</td>
    </tr>
  )
}

/** Events update the store, and so the rows, by themselves. Only a job that is new needs the list to be read again. */
function Activity({ eventCursor }) {
  const [after] = useState(eventCursor)
  const [ended, setEnded] = useState([])
  const [error, onError] = useState()
  const [jobs, fires] = useMemo(() => {
    function onJob({ cronJobChanged: { change, cronJob } }) {
      if (change === 'CREATED' && !cronJob.replacesCronJobId)
        fetchQuery(environment, JOBS, {}).subscribe({ error: onError })
    }
    function onFire({ fireStatusChanged: event }) {
      if (event.resultStatus) setEnded((earlier) => [event, ...earlier].slice(0, 20))
    }
    return [
      { subscription: JOB_EVENTS, variables: { after }, onNext: onJob, onError },
      { subscription: FIRE_EVENTS, variables: { after }, onNext: onFire, onError },
    ]
  }, [after])
  useSubscription(jobs)
  useSubscription(fires)
  if (error) return <p role="alert">This page is no longer live. Reload it.</p>
  return (
    <ul>
      {ended.map(({ cursor, fire, resultStatus }) => (
        <li key={cursor}>{`${fire.cronJob.name}: ${resultStatus}`}</li>
      ))}
    </ul>
  )
}

function Jobs() {
  const { eventCursor, cronJobs } = useLazyLoadQuery(JOBS, {})
  return (
    <>
      <h1>Jobs</h1>
      <table>
        <tbody>
          {cronJobs.nodes.map(({ lineage }) => (
            <Row key={lineage.id} lineage={lineage} />
          ))}
        </tbody>
      </table>
      <h2>Fires that have just ended</h2>
      <Activity eventCursor={eventCursor} />
    </>
  )
}

const root = document.getElementById('root')
// Relay throws when a query fails, as it does for a wrong token.
createRoot(root, { onUncaughtError: (error) => root.replaceChildren(error.message) }).render(
  <RelayEnvironmentProvider environment={environment}>
    <Suspense fallback={<p>Loading…</p>}>
      <Jobs />
    </Suspense>
  </RelayEnvironmentProvider>,
)
