import type { Context } from '../context.ts'
import { CliError } from '../errors.ts'
import { findJob } from '../find.ts'
import { HomeKeyDocument, MuteRowsDocument } from '../generated/graphql.ts'
import { readInstant } from '../instant.ts'
import { incidentState, muteSpan } from '../output/alerts.ts'
import { table } from '../output/table.ts'
import { bold, dim, type Line } from '../output/text.ts'
import { localTime, localZone, relativeTime } from '../output/time.ts'
import { collect } from '../paging.ts'

interface MuteOptions {
  label?: string
  until?: string
  for?: number
  tz?: string
  reason?: string
}

const mutesOf = ({ client, terminal }: Context) =>
  collect(terminal, async (range) => (await client.request(MuteRowsDocument, range)).page)

export async function list(context: Context, reference: string | undefined, options: { all?: boolean; limit: number }) {
  const { client, terminal } = context
  const cronJobId = reference === undefined ? undefined : (await findJob(context, reference)).id
  const filter = { cronJobId, open: options.all ? undefined : true }
  const incidents = await collect(terminal, (range) => client.incidents({ ...filter, ...range }), options.limit)
  const mutes = (await mutesOf(context)).filter(({ cronJob }) => !cronJobId || cronJob?.id === cronJobId)
  const muted = mutes.map((mute): Line => {
    const owner = mute.tenant ? dim(` (${mute.tenant.key})`) : ''
    return [
      mute.label ? 'The label ' : '',
      bold(mute.cronJob?.name ?? mute.label ?? ''),
      owner,
      ` is muted ${muteSpan(mute)}`,
    ]
  })
  terminal.report({ incidents, mutes }, () => [
    ...(incidents.length === 0
      ? [options.all ? 'No incidents.' : 'No open incidents.']
      : table(
          incidents,
          [
            { title: 'JOB', cell: ({ cronJob }) => cronJob.name, whenNarrow: 'cut' },
            { title: 'STATE', cell: incidentState, whenNarrow: 'cut' },
            { title: 'BEGAN', cell: ({ openedAt }) => relativeTime(openedAt) },
            { title: 'LOSSES', cell: ({ losses }) => String(losses), whenNarrow: 'drop' },
            { title: 'CAUSE', cell: ({ summary }) => summary.replace(/^The fire /, ''), whenNarrow: 'cut' },
          ],
          terminal.width,
        )),
    ...(muted.length > 0 ? ['', ...muted] : []),
  ])
}

export async function acknowledge(context: Context, reference: string) {
  const { client, terminal } = context
  const { id, name } = await findJob(context, reference)
  const [open] = (await client.incidents({ cronJobId: id, open: true })).nodes
  if (!open) throw new CliError(`${name} has no open incident.`)
  const { incident } = await client.acknowledgeIncident({ id: open.id })
  terminal.report(incident, () => [[bold(name), ': ', incidentState(incident ?? open)]])
}

/** The job that is named, or null for a label. */
async function subjectOf(context: Context, reference?: string, label?: string) {
  if ((reference === undefined) === (label === undefined)) throw new CliError('Name either a job or a --label.')
  return reference === undefined ? null : findJob(context, reference)
}

function endOf({ until, for: seconds, tz }: MuteOptions): string {
  if (seconds !== undefined) return new Date(Date.now() + seconds * 1000).toISOString()
  if (until === undefined) throw new CliError('Say for how long, with --for or --until.')
  return readInstant(until, tz ?? localZone())
}

export async function mute(context: Context, reference: string | undefined, options: MuteOptions) {
  const { label, reason } = options
  const until = endOf(options)
  const job = await subjectOf(context, reference, label)
  const { mute } = await context.client.mute({ cronJobId: job?.id, label, until, reason })
  context.terminal.report(mute, () => [
    [job ? 'Muted ' : 'Muted the label ', bold(job?.name ?? mute?.label ?? ''), ` until ${localTime(until)}`],
  ])
}

export async function unmute(context: Context, reference: string | undefined, { label }: MuteOptions) {
  const { client, terminal } = context
  const job = await subjectOf(context, reference, label)
  // The service's people also see the mutes of the tenants' labels.
  const home = (await client.request(HomeKeyDocument, {})).tenant?.key
  const mutes = (await mutesOf(context)).filter(({ cronJob, tenant }) => cronJob || tenant?.key === home)
  const mute = mutes.find((each) => (job ? each.cronJob?.id === job.id : each.label === label?.trim()))
  if (!mute) {
    const ofLabel = mutes.find((each) => each.label && job?.labels.includes(each.label))?.label
    const advice = ofLabel
      ? `Its label ${ofLabel} is: unmute that with --label.`
      : '"cronfire incidents" shows what is.'
    throw new CliError(`${job ? job.name : `The label ${label}`} is not muted.`, advice)
  }
  await client.unmute({ id: mute.id })
  terminal.report(mute, () => [['Unmuted ', bold(job?.name ?? mute.label ?? '')]])
}
