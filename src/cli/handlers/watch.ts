import type { Context } from '../context.ts'
import { findJob } from '../find.ts'
import { type ResultStatus, WatchFiresDocument, type WatchFiresSubscription } from '../generated/graphql.ts'
import { originNote, outcome, summaryOf, timeRunning } from '../output/fires.ts'
import { pad } from '../output/table.ts'
import { dim, yellow } from '../output/text.ts'
import { clockTime } from '../output/time.ts'

export async function watch(
  context: Context,
  references: string[],
  options: { label?: string[]; status?: ResultStatus[] },
) {
  const { client, terminal } = context
  const jobs = await Promise.all(references.map((reference) => findJob(context, reference)))
  const cronJobIds = jobs.length > 0 ? jobs.map(({ id }) => id) : undefined
  const filter = { cronJobIds, labels: options.label, resultStatus: options.status }
  const after = await client.eventCursor()
  terminal.note(dim('Watching fires. Ctrl-C ends it.'))

  let isConnected = true
  const onRetry = (error: Error) => {
    if (isConnected) terminal.note(yellow(`${error.message}. Trying again; nothing will be missed.`))
    isConnected = false
  }
  const events = client.subscribe(WatchFiresDocument, { filter, after }, { signal: context.io.signal, onRetry })
  for await (const { fireStatusChanged: event } of events) {
    isConnected = true
    const { state, about } = describe(event)
    const details = about.filter(Boolean).map((part) => `  ${part}`)
    terminal.event(event, [
      dim(`${clockTime(new Date(event.at))}  `),
      ...pad(state, 11),
      ' ',
      event.fire.cronJob.name,
      dim(details.join('')),
    ])
  }
}

/** The fire is as it is now, which may be past this event. */
function describe({ fire, to, resultStatus, late }: WatchFiresSubscription['fireStatusChanged']) {
  const { lateResult } = fire
  if (late) return { state: outcome({ status: to, lateResult }), about: [`after ${resultStatus}`, lateResult?.summary] }
  const state = outcome({ status: to, result: resultStatus && { status: resultStatus } })
  if (!resultStatus) return { state, about: [originNote(fire)] }
  const ran = timeRunning(fire)
  return { state, about: [ran && `ran ${ran}`, fire.result?.reason, summaryOf({ ...fire, lateResult: null })] }
}
