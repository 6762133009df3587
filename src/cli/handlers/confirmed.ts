// The actions that the server carries out only after a confirmation.
import type { Context } from '../context.ts'
import { CliError } from '../errors.ts'
import { findFire, findJob, fireRows, isFireId } from '../find.ts'
import { type ConfirmationFragment, WorkOfEndedFiresDocument } from '../generated/graphql.ts'
import { approve } from './confirmations.ts'

interface Options {
  yes?: boolean
  wait?: boolean
  reason?: string
  fromFailed?: boolean
}

export async function run(context: Context, reference: string, options: Options) {
  const { id, version } = await findJob(context, reference)
  return decide(context, await context.client.runCronJobNow({ id, expectedVersion: version }), options)
}

export async function cancel(context: Context, reference: string, options: Options) {
  const { id, version } = await findJob(context, reference)
  const request = await context.client.cancelCronJob({ id, expectedVersion: version, reason: options.reason })
  return decide(context, request, options)
}

export async function retry(context: Context, reference: string, options: Options) {
  const { id, workflowRun } = await fireOf(context, reference, newestEnded, 'that has ended')
  if (!options.fromFailed) return decide(context, await context.client.retryFire({ id }), options)
  if (!workflowRun) throw new CliError(`${id} started no workflow run.`, 'Retry it without --from-failed.')
  return decide(context, await context.client.resumeWorkflowRun({ id: workflowRun.id }), options)
}

export async function stop(context: Context, reference: string, options: Options) {
  const { client } = context
  const { id, workflowRun } = await fireOf(context, reference, newestOpen, 'that is open')
  const request = workflowRun ? client.cancelWorkflowRun({ id: workflowRun.id }) : client.stopFire({ id })
  return decide(context, await request, options)
}

/** By its id, or else the job's fire that `newest` finds. */
async function fireOf(context: Context, reference: string, newest: typeof newestOpen, description: string) {
  if (isFireId(reference)) return findFire(context, reference)
  const job = await findJob(context, reference)
  const fire = await newest(context, job.id)
  if (!fire) throw new CliError(`${job.name} has no fire ${description}.`)
  return fire
}

async function newestEnded(context: Context, cronJobId: string) {
  return (await fireRows(context, { cronJobId, status: ['FINISHED', 'HANDED_OFF'] }, 1))[0]
}

/** A fire's work may outlast it: in its workflow run, or with a worker that came back after a timeout. */
async function newestOpen(context: Context, cronJobId: string) {
  const fires = await fireRows(context, { cronJobId, status: ['PENDING', 'RUNNING'] }, 1)
  const { workflowRuns, timedOut } = await context.client.request(WorkOfEndedFiresDocument, { cronJobId })
  const runningLate = timedOut.nodes.filter(({ availableActions }) => availableActions.includes('STOP'))
  const open = [...fires, ...runningLate, ...workflowRuns.nodes.map(({ fire }) => fire)]
  return open.sort((a, b) => Date.parse(b.scheduledFor) - Date.parse(a.scheduledFor)).at(0)
}

export async function decide(
  context: Context,
  request: { confirmation?: ConfirmationFragment | null },
  options: Options,
) {
  const { client, terminal } = context
  if (!request.confirmation) throw new Error('The server returned no confirmation.')
  const { id, summary } = request.confirmation
  terminal.note(summary)

  const waiting = `Nothing has happened yet. The request waits for: cronfire approve ${id}`
  if ((await client.viewer()).role === 'AGENT') throw new CliError(waiting, 'Only a person may approve it.')
  if (!options.yes) {
    if (!terminal.canAsk) throw new CliError(waiting, 'There is no terminal to ask in; --yes approves at once.')
    if (!(await terminal.confirm('Go ahead?'))) {
      await client.rejectConfirmation({ id })
      throw new CliError('Nothing was changed.')
    }
  }
  return approve(context, id, options)
}
