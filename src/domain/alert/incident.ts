// An incident is one spell of a job's trouble. It belongs to the lineage, so it outlasts an update.
import type { Changes } from '../changes.ts'
import { newId } from '../ids.ts'
import { ENDED_JOB_SHOWN_MS, isLive } from '../job/status.ts'
import type { Incident, IncidentEnding, IncidentState, Job, Result, Work } from '../model.ts'
import { dateOrNull, MINUTE } from '../time.ts'
import type { Explanation } from './explanations.ts'
import type { Subject } from './notify.ts'

/**
 * A job that has trouble again this soon after a recovery is flapping, and must then stay well for as long.
 * It is more than an hour, so that an hourly job that fails every other time counts.
 */
export const SETTLES_IN_MS = 90 * MINUTE

const UNACKNOWLEDGED = { acknowledgedAt: null, acknowledgedById: null }

type Trouble = Pick<Explanation, 'happened' | 'hint'>

/** Only these ends are set ahead of their time. Any other holds even if the clock is set back. */
const endsLater = ({ ending, flapping }: Pick<Incident, 'ending' | 'flapping'>) =>
  ending === 'ENDED' || (ending === 'RECOVERED' && flapping)

/** `incidentListing` says the same in SQL. */
export const isOpenAt = (incident: Incident | IncidentState, now: Date): boolean =>
  incident.endsAt === null || (endsLater(incident) && +incident.endsAt > +now)

export const openIncidentOf = ({ incident }: Job, now: Date): IncidentState | null =>
  incident && isOpenAt(incident, now) ? incident : null

const hasJustRecovered = ({ incident }: Job, now: Date) =>
  incident?.ending === 'RECOVERED' && Math.abs(+now - Number(incident.endsAt)) < SETTLES_IN_MS

/**
 * A monitor's grace may be longer than its interval. The occurrences that it missed in an incident then go on timing
 * out after the work is back, which is no new trouble.
 */
export function predatesRecovery({ job: { incident }, fire }: Work, { silent }: Result): boolean {
  if (!silent || !fire.calls?.monitor || incident?.kind !== 'LOSS' || incident.ending !== 'RECOVERED') return false
  const recoveredAt = Number(incident.endsAt) - (incident.flapping ? SETTLES_IN_MS : 0)
  return +(fire.heartbeatAt ?? fire.scheduledFor) < recoveredAt
}

/** A person who has stopped a job needs no reminders of it. The system's own pauses have a reason. */
const wasStopped = ({ state, cancellationReason }: Job) =>
  state === 'CANCELLED' || state === 'DRAFT' || (state === 'PAUSED' && !cancellationReason)

const columnsOf = (state: IncidentState) => ({ ...state, endsAt: dateOrNull(state.endsAt) })

function setState(changes: Changes, job: Job, state: IncidentState, more?: Partial<Incident>): void {
  changes.touch(job)
  job.incident = state
  const columns = { ...columnsOf(state), ...more }
  const opened = changes.openedIncidents.get(state.id)
  if (opened) Object.assign(opened, columns)
  else changes.changedIncidents.set(state.id, { ...changes.changedIncidents.get(state.id), ...columns })
}

/** Opens the job's incident, or adds to the open one. Says whether there is one now. */
export function raiseIncident(changes: Changes, { job, fire }: Subject, kind: 'LOSS' | 'OVERRUN', trouble: Trouble) {
  if (wasStopped(job)) return false
  const { now } = changes
  const { lineageId, tenantId, labels } = job
  const open = openIncidentOf(job, now)
  const state: IncidentState = {
    id: open?.id ?? newId('Incident'),
    kind: open?.kind === 'LOSS' ? 'LOSS' : kind,
    losses: (open?.losses ?? 0) + (kind === 'LOSS' && fire ? 1 : 0),
    flapping: open?.flapping ?? hasJustRecovered(job, now),
    ...(isLive(job) ? { ending: null, endsAt: null } : { ending: 'ENDED', endsAt: +now + ENDED_JOB_SHOWN_MS }),
  }
  const { id } = state
  const latest = {
    cronJobId: fire?.cronJobId ?? job.id,
    fireId: fire?.id ?? null,
    cause: trouble.happened,
    hint: trouble.hint,
  }
  if (!open) {
    const fresh = { lineageId, tenantId, openedAt: now, ...UNACKNOWLEDGED }
    changes.openedIncidents.set(id, { ...columnsOf(state), ...latest, ...fresh })
  } else if (open.kind !== state.kind) {
    // Whoever has acknowledged a long run has not seen it fail.
    setState(changes, job, state, UNACKNOWLEDGED)
    changes.stirredIncidents.set(id, now)
  }
  setState(changes, job, state, state.kind === kind ? latest : undefined)
  changes.raisedIncidents.set(id, { id, kind: state.kind, lineageId, tenantId, labels })
  return true
}

function endAfter(changes: Changes, job: Job, open: IncidentState, ending: IncidentEnding, ms: number): void {
  const endsAt = Math.min(+changes.now + ms, open.endsAt ?? Infinity)
  setState(changes, job, { ...open, ending, endsAt })
  changes.stirredIncidents.set(open.id, new Date(endsAt))
}

/** The job has had a success. */
export function recoverIncident(changes: Changes, job: Job): void {
  if (!job.incident) return
  const open = openIncidentOf(job, changes.now)
  if (open && open.ending !== 'RECOVERED') endAfter(changes, job, open, 'RECOVERED', open.flapping ? SETTLES_IN_MS : 0)
  // A monitor keeps it for `predatesRecovery`.
  else if (!open && !hasJustRecovered(job, changes.now) && job.target.kind !== 'PING') job.incident = null
}

/** A job that ended by itself can never recover, so its incident stays for as long as the job asks for attention. */
export function endIncident(changes: Changes, job: Job, ending: Exclude<IncidentEnding, 'RECOVERED'>): void {
  const open = openIncidentOf(job, changes.now)
  if (!open || (ending === 'ENDED' && open.ending)) return
  endAfter(changes, job, open, ending, ending === 'ENDED' ? ENDED_JOB_SHOWN_MS : 0)
}
