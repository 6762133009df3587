// What a channel for people is told of an incident, and when.
import type { Channel, Incident, Notice } from '../model.ts'
import { DAY, later, MINUTE, SECOND } from '../time.ts'
import { wantsKind } from './channel.ts'
import { isOpenAt } from './incident.ts'

/** News waits until no more has come for this long, so that an outage is one message. */
export const QUIET_MS = 5 * SECOND
const LONGEST_GATHERING_MS = 2 * MINUTE
export const REMIND_AFTER_MS = DAY

/** When news that came from `first` to `last` is told. */
export const gatheredAt = (first: Date, last: Date): Date =>
  new Date(Math.min(+last + QUIET_MS, +first + LONGEST_GATHERING_MS))

/** An incident, with how its job stands. */
export interface Case extends Incident {
  name: string
  /** Only the automatic pause leaves an incident open. */
  isPaused: boolean
  /** Whether the job has the channel's labels. */
  hasLabels: boolean
  mutedUntil: Date | null
}

/** `PASSED` is an incident that was over before the channel could be told of it. */
export type Turn = 'BEGAN' | 'REMINDER' | 'ACKNOWLEDGED' | 'ENDED' | 'PASSED'

export interface Verdict {
  notice: Notice
  /** Null once its job has been deleted. */
  incident: Case | null
  turn: Turn | null
  /** The notice once that has been told. Null if there is nothing more to follow. */
  next: Notice | null
}

const earliest = (...times: (Date | null | false)[]): Date | null =>
  times.reduce<Date | null>((first, time) => (time && (!first || time < first) ? time : first), null)

function turnOfOpen(channel: Channel, notice: Notice, incident: Case, now: Date): Turn | null {
  if (!notice.toldAt || notice.toldKind !== incident.kind) return 'BEGAN'
  if (incident.acknowledgedAt) return channel.format === 'PAGERDUTY' && !notice.acknowledged ? 'ACKNOWLEDGED' : null
  const isDue = !incident.isPaused && incident.ending !== 'ENDED' && +now - +notice.toldAt >= REMIND_AFTER_MS
  return notice.heldBack || isDue ? 'REMINDER' : null
}

export function judgeNotice(channel: Channel, notice: Notice, incident: Case | null, now: Date): Verdict {
  const verdict = (turn: Turn | null, next: Notice | null) => ({ notice, incident, turn, next })
  const isWanted = incident?.hasLabels && wantsKind(channel, incident.kind)
  if (!incident || !isOpenAt(incident, now)) {
    // Whoever has heard of the beginning hears of the end, whatever has been muted since.
    if (notice.toldAt) return verdict('ENDED', null)
    return verdict(isWanted && !notice.heldBack && !incident.mutedUntil ? 'PASSED' : null, null)
  }
  const { endsAt, mutedUntil } = incident
  if (mutedUntil) return verdict(null, { ...notice, heldBack: true, dueAt: earliest(mutedUntil, endsAt) })

  const turn = isWanted ? turnOfOpen(channel, notice, incident, now) : null
  const next = { ...notice, heldBack: false }
  if (turn === 'ACKNOWLEDGED') next.acknowledged = true
  else if (turn) Object.assign(next, { toldKind: incident.kind, toldAt: now, acknowledged: false })
  const reminder = next.toldAt && later(next.toldAt, REMIND_AFTER_MS)
  const owesAcknowledgement = isWanted && turnOfOpen(channel, next, incident, now) === 'ACKNOWLEDGED'
  // It is looked at each day in any case, since labels and filters change.
  const dueAt = earliest(
    endsAt,
    owesAcknowledgement === true && now,
    reminder && reminder > now ? reminder : later(now, DAY),
  )
  return verdict(turn, { ...next, dueAt })
}
