import type { Context } from '../context.ts'
import { CliError } from '../errors.ts'
import { findJob } from '../find.ts'
import { followBackfill, reportBackfill } from '../follow-backfill.ts'
import { readInstant } from '../instant.ts'
import { localZone } from '../output/time.ts'
import { decide } from './confirmed.ts'

interface Options {
  from?: string
  until?: string
  tz?: string
  concurrency?: number
  rerun?: boolean
  stop?: boolean
  yes?: boolean
  wait?: boolean
}

export async function backfill(context: Context, reference: string, options: Options) {
  const { client } = context
  const { from, until, concurrency, rerun, stop, yes, wait = true } = options
  const asksForOne = [from, until, concurrency, rerun].some((value) => value !== undefined)
  if (asksForOne && stop) throw new CliError('--stop goes with the job alone.')
  if (asksForOne && from === undefined) throw new CliError('Say where the span begins, with --from.')
  const { id, version, name, schedule } = await findJob(context, reference)

  if (from !== undefined) {
    // "December" means the job's December.
    const zone = options.tz?.trim() ?? ('timezone' in schedule ? schedule.timezone : null) ?? localZone()
    const span = { from: readInstant(from, zone), until: readInstant(until ?? 'now', zone), concurrency, rerun }
    return decide(context, await client.backfillCronJob({ id, expectedVersion: version, ...span }), { yes, wait })
  }

  const [running] = (await client.backfills({ cronJobId: id, status: ['RUNNING'], first: 1 })).nodes
  const newest = running ?? (await client.backfills({ cronJobId: id, first: 1 })).nodes[0]
  if (!newest) throw new CliError(`${name} has no backfill.`, 'Start one with --from.')
  if (stop) return reportBackfill(context, (await client.stopBackfill({ id: newest.id })).backfill ?? newest)
  return wait ? followBackfill(context, newest) : reportBackfill(context, newest)
}
