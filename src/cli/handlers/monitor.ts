import type { Context } from '../context.ts'
import { CliError } from '../errors.ts'
import { findJob } from '../find.ts'

export async function pingUrl(context: Context, reference: string, { rotate }: { rotate?: boolean }) {
  const found = await findJob(context, reference)
  const job = rotate ? (await context.client.rotatePingUrl({ id: found.id })).cronJob : found
  if (job?.target.__typename !== 'PingTarget') throw new CliError(`${found.name} is no monitor, so it has no ping URL.`)
  const url = job.target.pingUrl
  if (!url) throw new CliError('Only those who may manage a monitor can read its ping URL.')
  context.terminal.report({ url }, () => [url], { wholeUrls: true })
}
