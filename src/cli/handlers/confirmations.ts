import { setTimeout as sleep } from 'node:timers/promises'
import { CronfireError, isTransient, RefusedError } from '../../client/index.ts'
import type { Context } from '../context.ts'
import { EXIT } from '../errors.ts'
import { findFire } from '../find.ts'
import { followBackfill } from '../follow-backfill.ts'
import { type ConfirmationAction, type FireDetailFragment, ObstacleDocument } from '../generated/graphql.ts'
import { fireDetails, OUTPUT_LINES, summaryOf } from '../output/fires.ts'
import { suggestion } from '../output/jobs.ts'
import { fields } from '../output/table.ts'
import { bold, dim, type Line } from '../output/text.ts'
import { relativeTime, roughDuration } from '../output/time.ts'
import { collect } from '../paging.ts'

const DONE: Record<ConfirmationAction, string> = {
  CANCEL: 'Cancelled',
  RUN_NOW: 'Queued a run of',
  RETRY_FIRE: 'Queued a retry of',
  RESUME_WORKFLOW_RUN: 'Resumed the workflow run of',
  BACKFILL: 'Started a backfill of',
  STOP_FIRE: 'Stopped the fire of',
  CANCEL_WORKFLOW_RUN: 'Stopped the workflow run of',
}
const LONGEST_POLL_MS = 1000
const LONGEST_OUTAGE_MS = 60_000
const UNCLAIMED_HINT_AFTER_MS = 3000

export async function approve(context: Context, id: string | undefined, { wait }: { wait?: boolean }) {
  if (id === undefined) return listPending(context)
  const { confirmation, cronJob, fire } = await context.client
    .approveConfirmation({ id })
    .catch((error) => explainRefusal(context, id, error))
  if (!confirmation) throw new Error('The server returned no confirmation.')
  if (confirmation.backfill && wait) return followBackfill(context, confirmation.backfill)
  const started = ['RUN_NOW', 'RETRY_FIRE', 'RESUME_WORKFLOW_RUN'].includes(confirmation.action) ? fire : undefined
  if (started && wait) return waitForResult(context, started.id)
  const result: Line[] = started ? [['For its result: ', suggestion('show', started.id)]] : []
  context.terminal.report({ confirmation, cronJob, fire }, () => [
    [`${DONE[confirmation.action]} `, bold(confirmation.cronJob.name)],
    ...result,
  ])
}

/** For a request that can never be approved, says so in place of the refusal's own words. */
async function explainRefusal({ client }: Context, id: string, error: unknown): Promise<never> {
  if (!(error instanceof RefusedError) || error.code === 'NOT_FOUND') throw error
  const { node } = await client.request(ObstacleDocument, { id })
  if (!node || !('obstacle' in node) || !node.obstacle) throw error
  throw new CronfireError(error.code, `This request can no longer be approved. ${node.obstacle}`)
}

export async function reject(context: Context, id: string | undefined) {
  if (id === undefined) return listPending(context)
  const { confirmation } = await context.client.rejectConfirmation({ id })
  context.terminal.report({ confirmation }, () => [['Rejected: ', dim(confirmation?.summary ?? id)]])
}

async function listPending({ client, terminal }: Context): Promise<undefined> {
  const pending = await collect(terminal, (range) => client.confirmations({ status: ['PENDING'], ...range }))
  const entries = pending.map(({ id, summary, requestedBy, createdAt, expiresAt }) => {
    const asked = `asked by ${requestedBy.name} ${relativeTime(createdAt)}; expires ${relativeTime(expiresAt)}`
    return fields([[id, summary, dim(asked)]])
  })
  terminal.report(pending, () => (pending.length > 0 ? entries.flat() : ['No request is waiting.']))
}

/** Handed off is not yet succeeded: such a fire has ended only when its workflow run has. */
function hasEnded({ result, workflowRun }: FireDetailFragment): boolean {
  return Boolean(result) || !['PENDING', 'RUNNING'].includes(workflowRun?.status ?? 'PENDING')
}

async function waitForResult(context: Context, id: string): Promise<number> {
  const { terminal } = context
  const began = Date.now()
  let answered = began
  for (let pauseMs = 25; ; pauseMs = Math.min(pauseMs * 1.5, LONGEST_POLL_MS)) {
    // A run outlives a restart of the server, so the wait does too.
    const fire = await findFire(context, id).catch((error) => {
      if (!isTransient(error) || Date.now() - answered > LONGEST_OUTAGE_MS) throw error
    })
    if (fire && hasEnded(fire)) {
      terminal.report(fire, () => fireDetails(fire, OUTPUT_LINES), { wholeUrls: true })
      const status = fire.result?.status ?? fire.workflowRun?.status
      return status === 'SUCCESS' || status === 'SUCCEEDED'
        ? EXIT.ok
        : status === 'PARTIAL'
          ? EXIT.partial
          : EXIT.failed
    }
    if (fire) answered = Date.now()
    const waited = Date.now() - began
    const isUnclaimed = fire?.status === 'PENDING' && fire.delivery.attempts === 0 && waited > UNCLAIMED_HINT_AFTER_MS
    const note = isUnclaimed
      ? 'Is its runner or agent running?'
      : fire
        ? summaryOf(fire)
        : 'The server does not answer.'
    terminal.progress(`${fire?.status ?? 'Waiting'} for ${roughDuration(waited)}… ${note}`)
    await sleep(pauseMs)
  }
}
