// Which jobs belong to a file, and what --prune does with those that it no longer lists.
import { createHash } from 'node:crypto'
import { realpathSync } from 'node:fs'
import type { Context } from '../context.ts'
import { jobDefinitions, jobRows, LIVE } from '../find.ts'
import { dim, type Line, red, yellow } from '../output/text.ts'
import type { Step } from './plan.ts'
import { isOwnerLabel, ownerLabel } from './to-spec.ts'

const MOST_NAMED = 10

/** By the whole path, so that two files called jobs.yaml never prune each other's jobs. */
export function ownerOf(path: string, name: string | undefined): string | undefined {
  if (name) return ownerLabel(name)
  if (path === '-' || path.startsWith('/dev/')) return undefined
  return ownerLabel(createHash('sha256').update(realpathSync(path)).digest('hex').slice(0, 12))
}

/** The live jobs of this file that it no longer lists. A duplicate has the label too, but no key. */
export async function unlistedJobs(context: Context, owner: string | undefined, steps: Step[]) {
  const listed = new Set(steps.flatMap((step) => ('job' in step ? step.job.lineageId : [])))
  const owned = owner ? await jobDefinitions(context, { labels: [owner], status: LIVE }) : []
  const unlisted = owned.filter((job) => job.dedupeKey && !listed.has(job.lineageId))
  const moved = unlisted.filter(({ lastFile }) => lastFile && lastFile !== owner)
  return { removed: unlisted.filter((job) => !moved.includes(job)), moved }
}

export function describeUnlisted({ removed, moved }: Awaited<ReturnType<typeof unlistedJobs>>, prune: boolean): Line[] {
  return [
    ...removed.map(({ dedupeKey }) =>
      prune ? red(`- ${dedupeKey}`) : dim(`  ${dedupeKey} is no longer in the file; --prune would cancel it`),
    ),
    ...moved.map(({ dedupeKey }) => dim(`  ${dedupeKey} was last applied from another file, so --prune leaves it`)),
  ]
}

/** A job that was taken out before the file first adopted the rest is not its to prune, which must not pass unsaid. */
export async function describeOwnerless(context: Context, steps: Step[]): Promise<Line[]> {
  const adopts = (step: Step) =>
    step.action === 'update' && step.patch.labels?.some(isOwnerLabel) && !step.job.labels.some(isOwnerLabel)
  if (!steps.some(adopts)) return []
  const listed = new Set(steps.flatMap((step) => ('job' in step ? step.job.id : [])))
  const names = (await jobRows(context, { status: LIVE }))
    .filter(({ id, labels }) => !listed.has(id) && !labels.some(isOwnerLabel))
    .map(({ name }) => name)
  if (names.length === 0) return []
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : ''
  return [
    yellow(`These jobs belong to no file, so --prune leaves them: ${names.slice(0, MOST_NAMED).join(', ')}${more}`),
  ]
}
