import type { Context } from '../context.ts'
import { findJob } from '../find.ts'
import { bold, type Span } from '../output/text.ts'
import { localTime, when } from '../output/time.ts'

const nextFire = (at?: string | null): Span[] => (at ? ['; next fire ', ...when(at)] : [])

export async function skip(context: Context, reference: string, { undo }: { undo?: boolean }) {
  const { client, terminal } = context
  const { id, name, nextFireAt, skippedOccurrences } = await findJob(context, reference)
  if (undo) {
    const { cronJob } = await client.restoreSkippedOccurrences({ id })
    const outcome = skippedOccurrences.length > 0 ? ' skips nothing any more' : ' was skipping nothing'
    return terminal.report(cronJob, () => [[bold(name), outcome, ...nextFire(cronJob?.nextFireAt)]])
  }
  const { cronJob, skipped } = await client.skipNextOccurrence({ id, occurrence: nextFireAt })
  terminal.report({ ...cronJob, skipped }, () => [
    [bold(name), ` skips ${localTime(String(skipped))}`, ...nextFire(cronJob?.nextFireAt)],
  ])
}
