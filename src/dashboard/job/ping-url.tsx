import { useState } from 'react'
import { maskUrl } from '../../cli/output/mask.ts'
import { useAction } from '../api/action.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { ConfirmButton } from '../ui/confirm-button.tsx'
import { Copyable, Fact, Facts } from '../ui/facts.tsx'
import { Card } from '../ui/page.tsx'

const PingUrlFragment = graphql(`
  fragment PingUrl_job on CronJob { id endedAt target { __typename ... on PingTarget { pingUrl: url } } }
`)

const Rotate = graphql(`
  mutation RotatePingUrl($id: ID!) {
    payload: rotatePingUrl(input: { id: $id }) { cronJob { id ...PingUrl_job } userErrors { message } }
  }
`)

/** The URL is a secret, and this page is often on show, so it can be copied without being seen. */
export function PingUrl({ job }: { job: FragmentType<typeof PingUrlFragment> }) {
  const { id, endedAt, target } = readFragment(PingUrlFragment, job)
  const [shown, setShown] = useState(false)
  const rotate = useAction(Rotate)
  if (target.__typename !== 'PingTarget' || !target.pingUrl || endedAt) return null
  const url = target.pingUrl
  const ways = [
    ['URL', url, 'the ping URL'],
    ['After the work', `curl -fsS -m 10 --retry 5 --retry-connrefused -o /dev/null ${url}/$?`, 'the curl line'],
    ['Or around it', `cronfire wrap ${url} -- COMMAND`, 'the wrap line'],
  ] as const
  const buttons = (
    <span className="inline">
      <button type="button" className="button small" onClick={() => setShown(!shown)}>
        {shown ? 'Hide' : 'Show'}
      </button>
      <ConfirmButton label="Rotate" title="Rotate the ping URL?" action={rotate} variables={{ id }}>
        The old URL stops working at once, so give the new one to everything that pings this job.
      </ConfirmButton>
    </span>
  )
  return (
    <Card title="Ping URL" aside={buttons}>
      <div className="ping-url">
        <Facts>
          {ways.map(([label, text, name]) => (
            <Fact key={label} label={label} long>
              <Copyable text={text} shown={shown ? text : text.replace(url, maskUrl(url))} label={name} />
            </Fact>
          ))}
        </Facts>
      </div>
    </Card>
  )
}
