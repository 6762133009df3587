import type { Context } from '../context.ts'
import { findJob, referenceTo } from '../find.ts'
import { suggestion } from '../output/jobs.ts'
import { bold, dim } from '../output/text.ts'

export async function duplicate(context: Context, reference: string, options: { name?: string }) {
  const { client, terminal } = context
  const original = await findJob(context, reference)
  const { cronJob: draft } = await client.duplicateCronJob({ id: original.id })
  if (!draft) return
  // Under the original's name, neither could be found by name any more.
  const name = options.name ?? (draft.name === original.name ? `${original.name}-copy` : draft.name)
  const rename = { id: draft.id, expectedVersion: draft.version, patch: { name } }
  const copy = (name !== draft.name && (await client.updateCronJob(rename)).cronJob) || draft
  const handle = await referenceTo(context, copy)
  terminal.report(copy, () => [
    ['Made the draft ', bold(copy.name), dim(` (${copy.id})`)],
    ['It does not fire until ', suggestion('resume', handle)],
  ])
}
