import type { Context } from '../context.ts'
import { EXIT } from '../errors.ts'
import { LIVE, referenceTo, withOwner } from '../find.ts'
import { ChannelErrorsDocument, StatusDocument, type StatusQuery, type TroubleFragment } from '../generated/graphql.ts'
import { diagnosisLines, jobTable, suggestion } from '../output/jobs.ts'
import { maskUrl } from '../output/mask.ts'
import { type Field, fields } from '../output/table.ts'
import { count, dim, green, type Line, red } from '../output/text.ts'
import { relativeTime } from '../output/time.ts'

const MOST_LISTED = 20

export async function status(context: Context) {
  const { client, terminal } = context
  const url = maskUrl(context.url)
  const found = await client.request(StatusDocument, { live: LIVE, first: MOST_LISTED })
  const { scheduler, overdue, failing } = found
  const jobs = {
    live: found.live.totalCount,
    paused: found.paused.totalCount,
    overdue: overdue.totalCount,
    failing: failing.totalCount,
  }
  const channels = scheduler.brokenChannels > 0 ? await brokenChannels(context) : []
  const isDown = !scheduler.alive || scheduler.suspended
  const troubles = jobs.overdue + jobs.failing + scheduler.brokenChannels
  const exitCode = isDown ? EXIT.serverDown : troubles > 0 ? EXIT.failed : EXIT.ok

  const section = (title: string, flag: string, { nodes, totalCount }: TroubleFragment): Line[] => {
    if (totalCount === 0) return []
    const rest: Line = [`and ${totalCount - nodes.length} more: `, suggestion('list', flag)]
    return [
      '',
      red(title),
      ...jobTable(nodes.map(withOwner), terminal.width),
      ...(totalCount > nodes.length ? [rest] : []),
    ]
  }
  const causes = failing.nodes.map(({ name, diagnosis }): Field => [name, diagnosisLines(diagnosis)[0]])
  const first = overdue.nodes[0] ?? failing.nodes[0]
  const reference = first && (await referenceTo(context, first))
  const amount = (number: number, word: string) => (number > 0 ? red(`${number} ${word}`) : `none ${word}`)
  terminal.report(
    {
      ok: exitCode === EXIT.ok,
      url,
      scheduler,
      jobs,
      overdue: overdue.nodes.map(withOwner),
      failing: failing.nodes.map(withOwner),
      channels,
    },
    () => [
      ...fields([
        ['Server', url],
        ['Scheduler', schedulerLine(scheduler)],
        [
          'Jobs',
          [
            `${jobs.live} live (${jobs.paused} paused), `,
            amount(jobs.overdue, 'overdue'),
            ', ',
            amount(jobs.failing, 'failing'),
          ],
        ],
        ['Open fires', String(scheduler.openFires)],
        [
          'Channels',
          scheduler.brokenChannels > 0 && red(`${scheduler.brokenChannels} broken`),
          ...channels.map(({ name, lastError }) => `${name}: ${lastError}`),
        ],
        ['Zone rules', scheduler.tzdataVersion],
      ]),
      ...section('OVERDUE', '--overdue', overdue),
      ...section('FAILING', '--failing', failing),
      ...(causes.length > 0 ? ['', ...fields(causes)] : []),
      ...(reference ? ['', ['For the cause: ', suggestion('why', reference)]] : []),
    ],
  )
  return exitCode
}

/** Only an admin may know their names. */
async function brokenChannels({ client }: Context) {
  if ((await client.viewer()).role !== 'ADMIN') return []
  return (await client.request(ChannelErrorsDocument, {})).channels.filter(({ lastError }) => lastError !== null)
}

function schedulerLine({ alive, suspended, lastTickAt, nodes }: StatusQuery['scheduler']): Line {
  const tick = lastTickAt ? `last tick ${relativeTime(lastTickAt)}` : 'it has never ticked'
  if (suspended) return [red('SUSPENDED'), ': nothing fires until ', suggestion('scheduler', 'resume')]
  return alive ? [green('alive'), dim(` (${count(nodes, 'node')}, ${tick})`)] : [red('NOT RUNNING'), ` (${tick})`]
}
