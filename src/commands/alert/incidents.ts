import { z } from 'zod'
import { isOpenAt } from '../../domain/alert/incident.ts'
import { newId } from '../../domain/ids.ts'
import type { Incident, Mute } from '../../domain/model.ts'
import { found, refuse } from '../../domain/refusal.ts'
import { DAY } from '../../domain/time.ts'
import * as incidents from '../../store/alert/incidents.ts'
import { stirNotices } from '../../store/alert/notices.ts'
import { change } from '../../store/change.ts'
import { findCurrentJobs, lockJob, lockJobs } from '../../store/job/jobs.ts'
import { findIncidents } from '../../store/rows.ts'
import { type Caller, homeIdOf, lockHome, managed, owned } from '../caller.ts'
import { parse, text } from '../inputs/parse.ts'

const LONGEST_MUTE_DAYS = 366

/** The first to acknowledge an incident stays on record. One that is over needs none, and is left as it is. */
export function acknowledgeIncident(caller: Caller, { id }: { id: string }): Promise<Incident> {
  return change(caller.db, 'acknowledge', async (tx) => {
    const read = async () => found((await findIncidents(tx, [id]))[0], 'incident')
    const [locked] = await lockJobs(tx, [(await read()).lineageId])
    const job = managed(caller, 'incident', locked, locked)
    const incident = await read()
    if (incident.acknowledgedAt || !isOpenAt(incident, tx.now)) return incident
    tx.changes.stirredIncidents.set(id, tx.now)
    tx.changes.announce(job, 'HEALTH')
    return incidents.acknowledgeIncident(tx, id, caller.principal.id)
  })
}

const muteInput = z.object({ label: text(100).nullish(), reason: text(1000).nullish() })

export async function mute(caller: Caller, input: { cronJobId?: string | null; until: Date }): Promise<Mute> {
  const { cronJobId, until } = input
  const { label = null, reason = null } = parse(muteInput, input)
  if ((cronJobId == null) === (label === null)) refuse('INVALID_INPUT', 'Give either cronJobId or label.', [])
  return change(caller.db, 'mute', async (tx) => {
    const job = cronJobId == null ? null : owned(caller, 'job', (await lockJob(tx, cronJobId))?.current, ['cronJobId'])
    if (until <= tx.now) refuse('INVALID_INPUT', `until must be after now (${tx.now.toISOString()}).`, ['until'])
    if (+until - +tx.now > LONGEST_MUTE_DAYS * DAY) refuse('INVALID_INPUT', 'until must be within a year.', ['until'])
    if (job) tx.changes.announce(job, 'HEALTH')
    else await lockHome(caller, tx)
    const subject = { lineageId: job?.lineageId ?? null, label, tenantId: job ? job.tenantId : homeIdOf(caller) }
    const createdById = caller.principal.id
    const saved = await incidents.upsertMute(tx, { id: newId('Mute'), ...subject, until, reason, createdById })
    await stirNotices(tx, saved.tenantId)
    return saved
  })
}

export function unmute(caller: Caller, { id }: { id: string }): Promise<Mute> {
  return change(caller.db, 'unmute', async (tx) => {
    const ended = owned(caller, 'mute', await incidents.deleteMute(tx, id))
    const [job] = ended.lineageId ? await findCurrentJobs(tx, [ended.lineageId]) : []
    if (job) tx.changes.announce(job, 'HEALTH')
    await stirNotices(tx, ended.tenantId)
    return ended
  })
}
