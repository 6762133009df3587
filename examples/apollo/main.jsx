// A live list of jobs with Apollo Client. docs/building-a-dashboard.md explains it.
//
//   npx vite examples/apollo, and open the address that it prints with #token=TOKEN at its end
import { gql } from '@apollo/client'
import { ApolloProvider, useQuery, useSubscription } from '@apollo/client/react'
import { useState } from 'react'
import { createRoot } from 'react-dom/client'
import { client } from './client.js'

// An edit replaces a job, and gives it a new id. Its lineage keeps one id, so a row shows the lineage's current job.
const ROW = gql`
  fragment Row on Lineage {
    id
    current { id name status nextFireAt lastFire { id status result { status } } }
  }
`

const JOBS = gql`
  query Jobs {
    eventCursor
    cronJobs(first: 100, orderBy: NAME) { nodes { id lineage { ...Row } } }
  }
  ${ROW}
`

const JOB_EVENTS = gql`
  subscription JobEvents($after: String) {
    cronJobChanged(after: $after) { cursor change cronJob { id replacesCronJobId lineage { ...Row } } }
  }
  ${ROW}
`

const FIRE_EVENTS = gql`
  subscription FireEvents($after: String) {
    fireStatusChanged(after: $after) { cursor resultStatus fire { id cronJob { id name lineage { ...Row } } } }
  }
  ${ROW}
`

function Row({ job }) {
  return (
    <tr>
      <th scope="row">{job.name}</th>
      <td>{job.status}</td>
      <td>{job.nextFireAt && new Date(job.nextFireAt).toLocaleString()}</td>
      <td>{job.lastFire?.result?.status ?? job.lastFire?.status}</td>
    </tr>
  )
}

/** Events update the cache, and so the rows, by themselves. Only a job that is new needs the list to be read again. */
function Activity({ eventCursor, onNewJob }) {
  const [variables] = useState({ after: eventCursor })
  const [ended, setEnded] = useState([])
  const jobs = useSubscription(JOB_EVENTS, {
    variables,
    onData({ data: { data } }) {
      const { change, cronJob } = data.cronJobChanged
      if (change === 'CREATED' && !cronJob.replacesCronJobId) onNewJob()
    },
  })
  const fires = useSubscription(FIRE_EVENTS, {
    variables,
    onData({ data: { data } }) {
      const event = data.fireStatusChanged
      if (event.resultStatus) setEnded((earlier) => [event, ...earlier].slice(0, 20))
    },
  })
  if (jobs.error || fires.error) return <p role="alert">This page is no longer live. Reload it.</p>
  return (
    <ul>
      {ended.map(({ cursor, fire, resultStatus }) => (
        <li key={cursor}>{`${fire.cronJob.name}: ${resultStatus}`}</li>
      ))}
    </ul>
  )
}

function Jobs() {
  const { data, error, refetch } = useQuery(JOBS, { errorPolicy: 'all' })
  if (!data) return <p>{error?.message ?? 'Loading…'}</p>
  return (
    <>
      <h1>Jobs</h1>
      <table>
        <tbody>
          {data.cronJobs.nodes.map(({ lineage }) => (
            <Row key={lineage.id} job={lineage.current} />
          ))}
        </tbody>
      </table>
      <h2>Fires that have just ended</h2>
      <Activity eventCursor={data.eventCursor} onNewJob={refetch} />
    </>
  )
}

createRoot(document.getElementById('root')).render(
  <ApolloProvider client={client}>
    <Jobs />
  </ApolloProvider>,
)
