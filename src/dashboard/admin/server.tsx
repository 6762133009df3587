import { CalendarClock, Globe, Signature } from 'lucide-react'
import { useState } from 'react'
import { useAction } from '../api/action.ts'
import { graphql } from '../generated/index.ts'
import { useScheduler } from '../shell/scheduler.tsx'
import { useViewer } from '../shell/viewer.ts'
import { ConfirmButton } from '../ui/confirm-button.tsx'
import { CloseButton, Dialog } from '../ui/dialog.tsx'
import { Copyable } from '../ui/facts.tsx'
import { FeedItem } from '../ui/feed-item.tsx'
import { Loaded, Skeleton } from '../ui/states.tsx'
import { useAdminQuery } from './admin-query.ts'

const SigningSecretQuery = graphql(`
  query SigningSecret { webhookSigningSecret }
`)

const RotateSecret = graphql(`
  mutation RotateSecret {
    payload: rotateWebhookSigningSecret { userErrors { message } }
  }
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
  const rotate = useAction(RotateSecret)
  function showNewest() {
    rotate.setProblems([])
    setShown(true)
    result.refresh()
  }
  // A second rotation would end the day for which the receivers' secret still signs.
  const rotation = rotate.failedWith('NO_REPLY') ? (
    <Dialog title="No reply came from the server" onClose={showNewest}>
      <p>The secret may have been rotated. Compare it with your receivers’ before you try again.</p>
      <CloseButton onClose={showNewest} />
    </Dialog>
  ) : (
    <ConfirmButton label="Rotate" title="Rotate the signing secret?" action={rotate} variables={{}} onDone={showNewest}>
      For 24 hours each request is signed with both the old secret and the new one. Give your receivers the new one in
      that time.
    </ConfirmButton>
  )
  const buttons = (
    <div className="inline">
      <button type="button" className="button small" onClick={() => setShown(!shown)}>
        {shown ? 'Hide' : 'Show'}
      </button>
      {rotation}
    </div>
  )
  return (
    <FeedItem icon={Signature} aside={buttons}>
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
