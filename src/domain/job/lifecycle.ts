import { ownerIdOf, readersOf } from '../access/access.ts'
import { newPingSeed } from '../access/secret-urls.ts'
import { endIncident } from '../alert/incident.ts'
import { checkExcept, requireFreeOccurrence } from '../calendar/check.ts'
import type { Changes } from '../changes.ts'
import { newId } from '../ids.ts'
import type { Actor, Definition, GrantLevel, Job, Principal } from '../model.ts'
import { refuse } from '../refusal.ts'
import { later, MINUTE } from '../time.ts'
import { changedFields } from './definition.ts'
import { planOf, replan } from './replan.ts'
import { isEnabled } from './status.ts'
import { referenceOf } from './target.ts'
import { endJob, nextFireAfter, requireFutureOccurrence, settleJob } from './timing.ts'

export const REPLACED = 'system:replaced'
export const TOO_MANY_LOSSES = 'system:too_many_losses'

export const UNSERVABLE = 'system:unservable'

/** A job that is created for "now" arrives a little after that. */
const JUST_NOW_MS = MINUTE

export const noStreak = {
  consecutiveFailures: 0,
  consecutiveSkips: 0,
  consecutiveLosses: 0,
  firstLossAt: null,
  failing: false,
}

/** The columns that a new version takes from its definition. */
function versionOf(definition: Definition, author: Principal, now: Date) {
  const { name, description, dedupeKey, labels, schedule, except, calendars, target, policy, maxRuns, expiresAt } =
    definition
  const id = newId('CronJob')
  return {
    id,
    currentJobId: id,
    version: 1,
    name,
    description,
    dedupeKey,
    labels,
    schedule,
    except,
    calendars,
    target,
    policy,
    maxRuns,
    expiresAt,
    templates: definition.templates,
    targetKind: target.kind,
    targetRef: referenceOf(target),
    searchText: [name, dedupeKey ?? '', ...labels].join('\n').toLowerCase(),
    changedById: author.id,
    createdAt: now,
  }
}

function addJob(changes: Changes, job: Job): Job {
  job.readers = readersOf(job)
  job.plan = planOf(job, changes.now)
  if (job.target.kind === 'PING') job.pingSeed ??= newPingSeed()
  changes.jobs.add(job)
  changes.announce(job, 'CREATED')
  settleJob(changes, job)
  return job
}

export function createJob(
  changes: Changes,
  creator: Actor,
  definition: Definition,
  state: 'ACTIVE' | 'PAUSED' | 'DRAFT',
): Job {
  const version = versionOf(definition, creator, changes.now)
  const job: Job = {
    ...version,
    lineageId: version.id,
    tenantId: creator.tenant?.id ?? null,
    state,
    cancellationReason: null,
    replacesId: null,
    replacedById: null,
    changedFields: [],
    createdById: creator.id,
    ownerId: ownerIdOf(creator),
    scheduledById: null,
    grants: {},
    readers: [],
    endedAt: null,
    nextFireAt: null,
    dueAt: null,
    noticeSeconds: 0,
    lastScheduledFor: null,
    catchUpThrough: null,
    runCount: 0,
    fireCount: 0,
    openFires: 0,
    heldFires: 0,
    openRuns: 0,
    openManualFires: 0,
    openLateRuns: 0,
    blockedOccurrences: 0,
    troubledFireId: null,
    hasRequests: false,
    lastSuccessId: null,
    filePause: null,
    lastFile: null,
    resumeAt: null,
    skips: null,
    plan: null,
    incident: null,
    pingSeed: null,
    ...noStreak,
  }
  checkExcept(job, job.tenantId, changes.now)
  if (state === 'PAUSED') requireFreeOccurrence(job, changes.now)
  if (state === 'ACTIVE') {
    job.nextFireAt = nextFireAfter(job, later(changes.now, job.schedule.kind === 'once' ? -JUST_NOW_MS - 1 : 0))
    if (!job.nextFireAt) requireFutureOccurrence(job, changes.now)
  }
  return addJob(changes, job)
}

/** Under an unchanged schedule, the occurrence that the old job waits for is still owed, even if it is past. */
function nextFireOfReplacement(job: Job, now: Date): Date | null {
  const changed = (field: keyof Definition) => job.changedFields.includes(field)
  if (changed('schedule') || (isEnabled(job) && (changed('maxRuns') || changed('expiresAt')))) {
    requireFutureOccurrence(job, now)
  }
  if (changed('except') && job.except) requireFreeOccurrence(job, now)
  if (!isEnabled(job)) return null
  if (changed('except') && !changed('schedule')) {
    return nextFireAfter(job, new Date(Math.min(+now, +(job.nextFireAt ?? Infinity) - 1)))
  }
  return (changed('schedule') ? null : job.nextFireAt) ?? nextFireAfter(job, now)
}

export function replaceJob(changes: Changes, old: Job, author: Principal, definition: Definition): Job {
  replan(changes, old)
  const job: Job = {
    ...old,
    ...versionOf(definition, author, changes.now),
    replacesId: old.id,
    changedFields: changedFields(old, definition),
  }
  checkExcept(job, job.tenantId, changes.now)
  job.nextFireAt = nextFireOfReplacement(job, changes.now)
  const isOthersAgent = author.role === 'AGENT' && author.id !== job.ownerId
  if (job.changedFields.includes('schedule')) job.scheduledById = null
  if (
    isOthersAgent &&
    job.changedFields.some((field) => ['schedule', 'except', 'maxRuns', 'expiresAt'].includes(field))
  ) {
    job.scheduledById = author.id
  }
  Object.assign(old, { replacedById: job.id, currentJobId: job.id, readers: [] })
  endJob(changes, old, 'CANCELLED', REPLACED)
  changes.record(job, author.id, 'UPDATE', `Changed ${job.changedFields.join(', ') || 'nothing'}`)
  return addJob(changes, job)
}

function changeState(changes: Changes, job: Job, patch: Partial<Job>, change: 'PAUSED' | 'RESUMED' | 'GRANTS'): void {
  changes.touch(job)
  Object.assign(job, patch)
  job.version++
  job.readers = readersOf(job)
  changes.jobs.change(job)
  changes.announce(job, change)
  settleJob(changes, job)
}

/** The system's own pauses have a reason in place of a principal. */
export function pauseJob(
  changes: Changes,
  job: Job,
  by: { principalId?: string; reason?: string; until?: Date | null },
): void {
  const { principalId = null, reason: cancellationReason = null, until: resumeAt = null } = by
  changeState(changes, job, { state: 'PAUSED', nextFireAt: null, cancellationReason, resumeAt }, 'PAUSED')
  const paused = resumeAt ? `Paused until ${resumeAt.toISOString()}` : 'Paused'
  changes.record(job, principalId, 'PAUSE', principalId ? paused : `Paused: ${cancellationReason}`)
  if (principalId) endIncident(changes, job, 'PAUSED')
  changes.halted.add(job)
}

function activate(changes: Changes, job: Job, nextFireAt: Date | null): void {
  const fresh = { cancellationReason: null, resumeAt: null, plan: planOf(job, changes.now), ...noStreak }
  changeState(changes, job, { state: 'ACTIVE', nextFireAt, ...fresh }, 'RESUMED')
  endIncident(changes, job, 'RESUMED')
}

function resumeJob(changes: Changes, job: Job, principalId: string): void {
  requireFutureOccurrence(job, changes.now)
  const nextFireAt = nextFireAfter(job, changes.now)
  changes.record(job, principalId, 'RESUME', job.state === 'DRAFT' ? 'Enabled' : 'Resumed')
  activate(changes, job, nextFireAt)
}

/** Ends a pause whose time is up. The occurrences from that time on are owed, even if no scheduler ran then. */
export function resumeIfDue(changes: Changes, job: Job): boolean {
  if (!job.resumeAt || job.resumeAt > changes.now) return false
  changes.record(job, null, 'RESUME', 'Resumed at the end of its pause')
  activate(changes, job, nextFireAfter(job, later(job.resumeAt, -1)))
  return true
}

function requireOccurrenceAfterPause(job: Job, until: Date, now: Date): void {
  if (until <= now) refuse('INVALID_INPUT', `until must be after now (${now.toISOString()}).`, ['until'])
  if (nextFireAfter(job, later(until, -1))) return
  refuse('NO_FUTURE_OCCURRENCE', 'The job has no occurrence from that time on, so it could not resume.', ['until'])
}

/** Whoever pauses or resumes a job by hand has the last word over its file, even if it is paused already. */
export function setEnabled(
  changes: Changes,
  job: Job,
  principalId: string,
  enabled: boolean,
  until: Date | null = null,
): void {
  const overrulesFile = job.filePause === 'OWN'
  if (enabled === isEnabled(job) && +(until ?? 0) === +(job.resumeAt ?? 0) && !overrulesFile) return
  if (until) requireOccurrenceAfterPause(job, until, changes.now)
  if (overrulesFile) job.filePause = 'OVERRULED'
  if (enabled) resumeJob(changes, job, principalId)
  else pauseJob(changes, job, { principalId, until })
}

export interface Declaration {
  file: string
  enabled: boolean
  /** The file made this job, so a pause that it has had from the start is the file's own. */
  madeJob: boolean
}

/** A jobs file acts only when it changes its word, and undoes no pause but its own. */
export function declareEnabled(changes: Changes, job: Job, principalId: string, declaration: Declaration): void {
  const { file, enabled, madeJob } = declaration
  changes.touch(job)
  job.lastFile = file
  if (enabled) {
    if (job.filePause === 'OWN') resumeJob(changes, job, principalId)
    job.filePause = null
  } else if (!job.filePause) {
    const isAsMade = job.state === 'PAUSED' && job.version === 1 && !job.replacesId
    job.filePause = isEnabled(job) || (madeJob && isAsMade) ? 'OWN' : 'OVERRULED'
    if (isEnabled(job) || job.resumeAt) pauseJob(changes, job, { principalId })
  }
}

export function cancelJob(changes: Changes, job: Job, reason: string | null): void {
  endJob(changes, job, 'CANCELLED', reason)
  changes.halted.add(job)
}

export function grantJob(changes: Changes, job: Job, admin: Principal, agent: Principal, level: GrantLevel | null) {
  const { [agent.id]: before = null, ...others } = job.grants
  if (before === level) return
  changeState(changes, job, { grants: level ? { ...others, [agent.id]: level } : others }, 'GRANTS')
  changes.record(
    job,
    admin.id,
    'SET_GRANT',
    level ? `Granted ${level} to ${agent.name}` : `Removed ${agent.name}'s grant`,
  )
}
