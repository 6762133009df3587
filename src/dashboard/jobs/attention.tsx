import { BellOff, CircleCheck } from 'lucide-react'
import { Link } from 'wouter'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { useScheduler } from '../shell/scheduler.tsx'
import { useViewer, WithViewer } from '../shell/viewer.ts'
import { localTimes, plural } from '../ui/format.ts'
import { Card } from '../ui/page.tsx'
import { Empty } from '../ui/states.tsx'
import { JOB_LOOKS } from './job-status.tsx'

const AttentionFragment = graphql(`
  fragment Attention_jobs on CronJobConnection {
    nodes { id name overdue diagnosis { summary } }
    pageInfo { hasNextPage }
  }
`)

function BrokenChannels({ count }: { count: number }) {
  const content = (
    <>
      <BellOff data-tone="danger" />
      <strong className="truncate">{plural(count, 'broken channel')}</strong>
      <small>The last push failed, so notifications are not arriving. An admin can see why.</small>
    </>
  )
  return <li>{useViewer().isAdmin ? <Link href="/admin/channels">{content}</Link> : <div>{content}</div>}</li>
}

export function Attention(props: { lists: FragmentType<typeof AttentionFragment>[] }) {
  const lists = readFragment(AttentionFragment, props.lists)
  const more = lists.some(({ pageInfo }) => pageInfo.hasNextPage)
  // A job can be both overdue and failing.
  const distinct = [...new Map(lists.flatMap(({ nodes }) => nodes).map((job) => [job.id, job])).values()]
  const brokenChannels = useScheduler()?.brokenChannels ?? 0
  return (
    <Card title="Needs attention" aside={more && <small>The newest {distinct.length}</small>}>
      {distinct.length + brokenChannels === 0 ? (
        <Empty icon={CircleCheck} title="Nothing is failing or overdue" />
      ) : (
        <ul className="attention">
          {brokenChannels > 0 && (
            <WithViewer>
              <BrokenChannels count={brokenChannels} />
            </WithViewer>
          )}
          {distinct.map(({ id, name, overdue, diagnosis }) => {
            const { icon: Icon, tone, label } = JOB_LOOKS[overdue ? 'OVERDUE' : 'FAILING']
            return (
              <li key={id}>
                <Link href={`/jobs/${id}`}>
                  <Icon data-tone={tone} role="img" aria-label={label} />
                  <strong className="truncate">{name}</strong>
                  <small>{localTimes(diagnosis.summary)}</small>
                </Link>
              </li>
            )
          })}
        </ul>
      )}
    </Card>
  )
}
