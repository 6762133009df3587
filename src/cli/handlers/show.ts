import type { Context } from '../context.ts'
import { findFire, findJob, fireRows, isFireId, tenantOfJob } from '../find.ts'
import { JobAlertsDocument } from '../generated/graphql.ts'
import { alertFields, RUN_TIME_DAYS } from '../output/alerts.ts'
import { fireDetails, fireTable, OUTPUT_LINES } from '../output/fires.ts'
import { diagnosisLines, jobDetails, suggestion } from '../output/jobs.ts'
import { bold, type Line } from '../output/text.ts'

const RECENT_FIRES = 5

export async function show(context: Context, reference: string) {
  const { terminal } = context
  if (isFireId(reference)) {
    const fire = await findFire(context, reference)
    return terminal.report(fire, () => fireDetails(fire), { wholeUrls: true })
  }
  const found = await findJob(context, reference)
  const job = { ...found, tenant: await tenantOfJob(context, found.id) }
  const recentFires = await fireRows(context, { cronJobId: job.id }, RECENT_FIRES)
  const history = recentFires.length > 0 ? ['', ...fireTable(recentFires, terminal.width)] : []
  const since = new Date(Date.now() - RUN_TIME_DAYS * 86_400_000)
  const { cronJob: alerts } = await context.client.request(JobAlertsDocument, { id: job.id, since })
  const details = () => [...jobDetails(job, alerts ? alertFields(alerts) : []), ...history]
  terminal.report({ ...job, ...alerts, recentFires }, details, { wholeUrls: true })
}

export async function why(context: Context, reference: string) {
  const { terminal } = context
  if (isFireId(reference)) {
    const fire = await findFire(context, reference)
    const details = fireDetails(fire, OUTPUT_LINES)
    return terminal.report({ ...fire.diagnosis, fire }, () => [...diagnosisLines(fire.diagnosis), '', ...details])
  }
  const job = await findJob(context, reference)
  // The evidence is in the fire that the diagnosis names, or else in the last that ended, even if a newer one has begun.
  const [ended] = await fireRows(context, { cronJobId: job.id, status: ['FINISHED', 'HANDED_OFF'] }, 1)
  const named = job.troubledFire?.id
  const fireId = named || (job.diagnosis.stage === 'RESULT' && ended?.id) || job.lastFire?.id
  const fire = fireId ? await findFire(context, fireId) : null
  const isLost = job.failing && !named && fire?.lateResult?.status !== 'SUCCESS'
  const again: Line[] = ['', ['To run it again: ', suggestion('run', reference, '--wait')]]
  terminal.report({ ...job.diagnosis, cronJobId: job.id, fire }, () => [
    bold(job.name),
    ...diagnosisLines(job.diagnosis),
    ...(fire ? ['', ...fireDetails(fire, OUTPUT_LINES)] : []),
    ...(isLost && job.availableActions.includes('RUN_NOW') ? again : []),
  ])
}
