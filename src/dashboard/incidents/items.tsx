import { BellOff, BellRing, Check, Hourglass, Siren } from 'lucide-react'
import { Link } from 'wouter'
import { useAction } from '../api/action.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { OwnerTag } from '../tenants/owner.tsx'
import { ButtonsOrOutcome } from '../ui/buttons-or-outcome.tsx'
import { RefusalDialog } from '../ui/dialog.tsx'
import { FeedItem } from '../ui/feed-item.tsx'
import { dayAndMinute, number } from '../ui/format.ts'
import { RelativeTime, Time } from '../ui/time.tsx'
import { MuteButton } from './mute-button.tsx'

const IncidentFragment = graphql(`
  fragment IncidentItem_incident on Incident {
    id kind summary losses flapping openedAt acknowledgedBy { id name } fire { id }
    cronJob { id name mute { id } ...Owner_job }
  }
`)

const MuteFragment = graphql(`
  fragment MuteItem_mute on Mute { id label until reason createdBy { id name } tenant { id key } cronJob { id name } }
`)

const Acknowledge = graphql(`
  mutation Acknowledge($id: ID!) {
    payload: acknowledgeIncident(input: { id: $id }) { incident { id } userErrors { message } }
  }
`)

const Unmute = graphql(`
  mutation Unmute($id: ID!) {
    payload: unmute(input: { id: $id }) { mute { id } userErrors { message } }
  }
`)

/** A query that finds none of these names no type, so the cache must be told which mutations outdate it. */
export const context = { additionalTypenames: ['Incident', 'Mute'] }

type IncidentProps = { incident: FragmentType<typeof IncidentFragment>; gone?: boolean; onJobPage?: boolean }

export function IncidentItem({ incident, gone, onJobPage }: IncidentProps) {
  const { id, kind, summary, losses, flapping, openedAt, acknowledgedBy, fire, cronJob } = readFragment(
    IncidentFragment,
    incident,
  )
  const acknowledge = useAction(Acknowledge)
  const buttons = (
    <ButtonsOrOutcome outcome={gone && { label: 'Ended', tone: 'neutral', icon: Check }}>
      {useViewer().mayApprove && (
        <button
          type="button"
          className="button small"
          disabled={Boolean(acknowledgedBy)}
          onClick={() => acknowledge.run({ id })}
        >
          Acknowledge
        </button>
      )}
      {!onJobPage && <MuteButton job={cronJob} />}
    </ButtonsOrOutcome>
  )
  const state = `${kind === 'LOSS' ? 'failing' : 'running long'}${flapping ? ' on and off' : ''}`
  const tone = acknowledgedBy || gone ? 'neutral' : kind === 'LOSS' ? 'danger' : 'warning'
  return (
    <FeedItem icon={kind === 'LOSS' ? Siren : Hourglass} tone={tone} aside={buttons}>
      <strong>
        {onJobPage ? 'This job' : <Link href={`/jobs/${cronJob.id}`}>{cronJob.name}</Link>} is {state}
      </strong>
      {!onJobPage && <p>{fire ? <Link href={`/fires/${fire.id}`}>{summary}</Link> : summary}</p>}
      <small>
        Began <RelativeTime at={openedAt} />
        {losses > 0 && ` · ${number(losses)} ${losses === 1 ? 'loss' : 'losses'}`}
        {!onJobPage && cronJob.mute && ' · muted'}
        {acknowledgedBy && ` · acknowledged by ${acknowledgedBy.name}`} {!onJobPage && <OwnerTag job={cronJob} />}
      </small>
      <RefusalDialog action={acknowledge} />
    </FeedItem>
  )
}

export function MuteItem({ mute, gone }: { mute: FragmentType<typeof MuteFragment>; gone?: boolean }) {
  const { id, label, until, reason, createdBy, tenant, cronJob } = readFragment(MuteFragment, mute)
  const unmute = useAction(Unmute)
  const viewer = useViewer()
  const button = (
    <ButtonsOrOutcome outcome={gone && { label: 'Unmuted', tone: 'neutral', icon: BellRing }}>
      {viewer.mayApprove && (
        <button type="button" className="button small" onClick={({ detail }) => detail < 2 && unmute.run({ id })}>
          Unmute
        </button>
      )}
    </ButtonsOrOutcome>
  )
  return (
    <FeedItem icon={BellOff} aside={button}>
      <strong>
        {cronJob ? <Link href={`/jobs/${cronJob.id}`}>{cronJob.name}</Link> : `The label ${label}`} is muted until{' '}
        <Time at={until} format={dayAndMinute} />
      </strong>
      <small>
        By {createdBy.name}
        {tenant && !viewer.tenant && `, in ${tenant.key}`}
        {reason && `: ${reason}`}
      </small>
      <RefusalDialog action={unmute} />
    </FeedItem>
  )
}
