import { CircleCheck } from 'lucide-react'
import * as changes from '../api/changes.ts'
import { useLiveQuery } from '../api/live-query.ts'
import type { IncidentsQuery as Data } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { useRowsInPlace } from '../ui/in-place.ts'
import { Card } from '../ui/page.tsx'
import { Pager, usePage } from '../ui/pager.tsx'
import { Empty, Loaded } from '../ui/states.tsx'
import { context, IncidentItem, MuteItem } from './items.tsx'
import { MuteButton } from './mute-button.tsx'

const IncidentsQuery = graphql(`
  query Incidents($first: Int, $after: String, $last: Int, $before: String) {
    eventCursor
    incidents(open: true, first: $first, after: $after, last: $last, before: $before) {
      nodes { id cronJob { id } ...IncidentItem_incident }
      pageInfo { ...Pager_pageInfo }
    }
    mutes(first: 100) { nodes { id ...MuteItem_mute } pageInfo { hasNextPage } }
  }
`)

const CountQuery = graphql(`
  query IncidentCount {
    eventCursor
    incidents(open: true) { totalCount }
  }
`)

// The end of a long run makes no notification. So while an incident is open, fires and workflow runs are watched too.
const changesWith = (fires: changes.Change | false) => [
  changes.notifications,
  changes.jobs(),
  fires,
  fires && changes.workflowRuns(),
]

export const useIncidentCount = () =>
  useLiveQuery({ query: CountQuery, context }, ({ incidents }) =>
    changesWith(incidents.totalCount > 0 && changes.fires()),
  ).data?.incidents.totalCount

export function Incidents() {
  const result = useLiveQuery({ query: IncidentsQuery, variables: usePage(), context }, ({ incidents }) =>
    changesWith(changes.firesOf(incidents.nodes.map(({ cronJob }) => cronJob))),
  )
  return <Loaded result={result}>{(data) => <Lists {...data} />}</Loaded>
}

function Lists({ incidents, mutes }: Data) {
  const [open, muted] = [useRowsInPlace(incidents.nodes), useRowsInPlace(mutes.nodes)]
  return (
    <>
      <div className="card">
        {open.length === 0 && (
          <Empty icon={CircleCheck} title="No open incidents">
            A job that fails or runs long is listed here until it recovers.
          </Empty>
        )}
        <ul className="feed">
          {open.map(({ row, gone }) => (
            <IncidentItem key={row.id} incident={row} gone={gone} />
          ))}
        </ul>
        <Pager pageInfo={incidents.pageInfo} />
      </div>
      <Card title={muted.length > 0 ? 'Muted' : 'Nothing is muted'} aside={<MuteButton />}>
        <ul className="feed">
          {muted.map(({ row, gone }) => (
            <MuteItem key={row.id} mute={row} gone={gone} />
          ))}
          {mutes.pageInfo.hasNextPage && <li>There are more, which “cronfire incidents” lists.</li>}
        </ul>
      </Card>
    </>
  )
}
