import { setTimeout as sleep } from 'node:timers/promises'
import { type BackfillFragment, isTransient } from '../client/index.ts'
import type { Context } from './context.ts'
import { CliError, EXIT } from './errors.ts'
import { bold, dim } from './output/text.ts'

const BAR_WIDTH = 24
const LONGEST_POLL_MS = 500
const LONGEST_OUTAGE_MS = 60_000

const STATES = { RUNNING: 'is running', COMPLETED: 'has ended', STOPPED: 'was stopped' }

function progressOf({ total, succeeded, failed, skipped, running }: BackfillFragment): string {
  const ended = succeeded + failed + skipped
  const bar = '█'.repeat(total === 0 ? BAR_WIDTH : Math.floor((BAR_WIDTH * ended) / total)).padEnd(BAR_WIDTH, '░')
  const counts = Object.entries({ succeeded, failed, skipped, running }).filter(([, count]) => count > 0)
  return `${bar} ${[`${ended}/${total}`, ...counts.map(([name, count]) => `${count} ${name}`)].join(', ')}`
}

export function reportBackfill({ terminal }: Context, backfill: BackfillFragment): undefined {
  terminal.report(backfill, () => [
    ['The backfill of ', bold(backfill.cronJob.name), ` ${STATES[backfill.status]}. `, dim(backfill.note ?? '')],
    progressOf(backfill),
    ...(backfill.failed > 0 ? [dim('The same span again runs only what has not succeeded.')] : []),
  ])
}

/** Shows a progress bar until the backfill has finished, also through a restart of the server. */
export async function followBackfill(context: Context, first: BackfillFragment): Promise<number> {
  const { client, terminal } = context
  let [backfill, answered] = [first, Date.now()]
  if (!backfill.finishedAt)
    terminal.note(dim('It goes on if you press Ctrl-C. "cronfire backfill JOB --stop" stops it.'))
  for (let pauseMs = 25; !backfill.finishedAt; pauseMs = Math.min(pauseMs * 1.5, LONGEST_POLL_MS)) {
    terminal.progress(`${progressOf(backfill)} ${backfill.note ?? ''}`)
    await sleep(pauseMs)
    const fresh = await client.backfill({ id: first.id }).catch((error) => {
      if (!isTransient(error) || Date.now() - answered > LONGEST_OUTAGE_MS) throw error
    })
    if (fresh === null) throw new CliError('The backfill is gone, with its job.')
    if (fresh) [backfill, answered] = [fresh, Date.now()]
  }
  reportBackfill(context, backfill)
  return backfill.status === 'COMPLETED' && backfill.failed === 0 ? EXIT.ok : EXIT.failed
}
