import { CalendarClock, Globe, Signature } from 'lucide-react'
import { useState } from 'react'
import { useAction } from '../api/action.ts'
import { graphql } from '../generated/index.ts'
import { useScheduler } from '../shell/scheduler.tsx'
import { useViewer } from '../shell/viewer.ts'
import { ConfirmButton } from '../ui/confirm-button.tsx'
import { Copyable } from '../ui/facts.tsx'
import { FeedItem } from '../ui/feed-item.tsx'
import { Loaded, Skeleton } from '../ui/states.tsx'
import { useAdminQuery } from './admin-query.ts'

const SigningSecretQuery = graphql(`
  query SigningSecret { webhookSigningSecret }
`)

const SetSuspended = graphql(`
  mutation SetSuspended($suspended: Boolean!) {
    payload: setSchedulerSuspended(input: { suspended: $suspended }) { userErrors { message } }
  }
`)

export function Server() {
  return (
    <ul className="card feed">
      {/* Suspending stops all tenants, so it is not offered inside one. */}
      {!useViewer().tenant && <Suspension />}
      <SigningSecret />
      <ZoneRules />
    </ul>
  )
}

function Suspension() {
  const suspended = useScheduler()?.suspended
  const suspend = useAction(SetSuspended)
  const resume = useAction(SetSuspended)
  const buttons = (
    <div className="inline">
      <ConfirmButton
        label="Suspend"
        title="Suspend the scheduler?"
        disabled={suspended !== false}
        action={suspend}
        variables={{ suspended: true }}
      >
        No job will fire until you resume it.
      </ConfirmButton>
      <ConfirmButton
        label="Resume"
        title="Resume the scheduler?"
        disabled={suspended !== true}
        action={resume}
        variables={{ suspended: false }}
      >
        Each job catches up on what it missed, as its policy says.
      </ConfirmButton>
    </div>
  )
  return (
    <FeedItem icon={CalendarClock} aside={buttons}>
      <strong>Scheduler</strong>
      <p>Suspending it holds back every job at once, for maintenance.</p>
    </FeedItem>
  )
}

function ZoneRules() {
  return (
    <FeedItem icon={Globe} aside={useScheduler()?.tzdataVersion}>
      <strong>Time zone rules</strong>
      <p>The release of IANA’s rules that schedules follow. It comes with cronfire.</p>
    </FeedItem>
  )
}

function SigningSecret() {
  const [shown, setShown] = useState(false)
  const result = useAdminQuery({ query: SigningSecretQuery, pause: !shown })
  const button = (
    <button type="button" className="button small" onClick={() => setShown(!shown)}>
      {shown ? 'Hide' : 'Show'}
    </button>
  )
  return (
    <FeedItem icon={Signature} aside={button}>
      <strong>Webhook signing secret</strong>
      <p>Receivers check each request with it, as Standard Webhooks describes.</p>
      {shown && (
        <Loaded result={result} placeholder={<Skeleton rows={1} />}>
          {({ webhookSigningSecret }) => <Copyable text={webhookSigningSecret} label="the secret" />}
        </Loaded>
      )}
    </FeedItem>
  )
}
