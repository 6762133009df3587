import type { Context } from '../context.ts'
import { CliError, EXIT } from '../errors.ts'
import type { Channel, ChannelFormat, NotificationKind } from '../generated/graphql.ts'
import { table } from '../output/table.ts'
import { bold, dim, green, red } from '../output/text.ts'
import { relativeTime } from '../output/time.ts'
import { readInput } from '../read-input.ts'

interface SaveOptions {
  to?: string[]
  format?: ChannelFormat
  secret?: string
  label?: string[]
  allJobs?: boolean
  kinds?: NotificationKind[]
  usualKinds?: boolean
}

async function findChannel({ client }: Context, name: string): Promise<Channel | undefined> {
  return (await client.channels()).find((channel) => channel.name === name.trim())
}

async function requireChannel(context: Context, name: string): Promise<Channel> {
  const channel = await findChannel(context, name)
  if (!channel) throw new CliError(`No channel is named "${name}".`, '"cronfire channel list" shows the channels.')
  return channel
}

const destinationOf = ({ origin, recipients }: Channel) => recipients.join(', ') || origin

const filterOf = ({ labels, kinds }: Channel) =>
  [labels.join(' and '), kinds.join(', ').toLowerCase()].filter(Boolean).join('; ')

function stateOf({ lastError, lastPushAt }: Channel) {
  if (lastError) return red(lastError)
  return lastPushAt ? [green('ok'), dim(` ${relativeTime(lastPushAt)}`)] : dim('-')
}

export async function list({ client, terminal }: Context) {
  const channels = await client.channels()
  terminal.report(channels, () =>
    channels.length === 0
      ? ['No channels yet. "cronfire channel save --help" says how to make one.']
      : table(
          channels,
          [
            { title: 'NAME', cell: ({ name }) => name, whenNarrow: 'cut' },
            { title: 'FORMAT', cell: ({ format }) => format.toLowerCase() },
            { title: 'TO', cell: destinationOf, whenNarrow: 'cut' },
            { title: 'ONLY', cell: (channel) => filterOf(channel) || dim('-'), whenNarrow: 'drop' },
            { title: 'LAST PUSH', cell: stateOf, whenNarrow: 'cut' },
          ],
          terminal.width,
        ),
  )
}

function urlOf(to: string[]): string {
  const places = to.map((place) => place.trim().replace(/^mailto:/i, ''))
  if (places.every((place) => /^[^:/]*@/.test(place))) return `mailto:${places.join(',')}`
  if (places.length > 1) throw new CliError('A channel has one URL. Save a second channel for the other.')
  return places.join()
}

/** A new URL keeps the channel's format, unless it shows that it needs another. */
function formatOf(url: string | undefined, secret: string | undefined, stored?: Channel): ChannelFormat | undefined {
  if (url?.startsWith('mailto:')) return 'EMAIL'
  if (secret !== undefined) return 'PAGERDUTY'
  if (url && URL.parse(url)?.host === 'hooks.slack.com') return 'SLACK'
  return url && stored?.format === 'EMAIL' ? undefined : stored?.format
}

export async function save(context: Context, name: string, options: SaveOptions) {
  const { client, io, terminal } = context
  const url = options.to && urlOf(options.to)
  const secret = options.secret === '-' ? await readInput(io, '-') : options.secret
  const stored = await findChannel(context, name)
  const format = options.format ?? formatOf(url, secret, stored)
  if (!url && !stored && format !== 'PAGERDUTY') throw new CliError('Say where it goes, with --to.')
  const labels = options.allJobs ? [] : options.label
  const kinds = options.usualKinds ? [] : options.kinds
  const { channel } = await client.saveChannel({ name, url, format, secret, labels, kinds })
  terminal.report(channel, () =>
    channel ? [['Saved ', bold(channel.name), `: ${channel.format.toLowerCase()} to ${destinationOf(channel)}`]] : [],
  )
}

export async function test(context: Context, name: string) {
  const { channel } = await context.client.testChannel({ id: (await requireChannel(context, name)).id })
  const error = channel?.lastError
  context.terminal.report(channel, () => [
    error ? [bold(name), ' did not take the test: ', red(error)] : [bold(name), ' took the test'],
  ])
  return error ? EXIT.failed : EXIT.ok
}

export async function remove(context: Context, name: string) {
  const channel = await requireChannel(context, name)
  await context.client.deleteChannel({ id: channel.id })
  context.terminal.report(channel, () => [['Deleted ', bold(channel.name)]])
}
