// What --prune does with the jobs that a file no longer lists.
import type { Context } from '../context.ts'
import { LIVE } from '../find.ts'
import { JobOwnersDocument } from '../generated/graphql.ts'
import { dim, type Line, red, yellow } from '../output/text.ts'
import { collect } from '../paging.ts'
import { fileOf, type Owner } from './owner.ts'
import type { Step } from './plan.ts'
import { isOwnerLabel } from './to-spec.ts'

const MOST_NAMED = 10

const adopts = (step: Step) =>
  step.action === 'update' && step.patch.labels?.some(isOwnerLabel) && !step.job.labels.some(isOwnerLabel)

/** The live jobs that the file does not list: its own, those that have left it, and those that may be taken for its own. */
export async function unlistedJobs({ client, terminal }: Context, owner: Owner, steps: Step[], prune: boolean) {
  const { label, isNamed, isCopy } = owner
  if (!label) return { removed: [], moved: [], strangers: [] }
  // A job may have been taken out before the file first applied the rest, which must not pass unsaid.
  const namesStrangers = isNamed ? steps.some(adopts) : prune
  const filter = { status: LIVE, labels: namesStrangers || isCopy ? undefined : [label], includeTenants: false }
  const jobs = await collect(
    terminal,
    async (range) => (await client.request(JobOwnersDocument, { filter, ...range })).page,
  )
  const listed = new Set(steps.flatMap((step) => ('job' in step ? step.job.lineageId : [])))
  const unlisted = jobs.filter((job) => !listed.has(job.lineageId))
  const others = unlisted.filter((job) => fileOf(job) !== label)
  const isMoved = (job: (typeof jobs)[number]) => job.labels.includes(label)
  return {
    // A duplicate has the label too, but neither a key nor a last file.
    removed: unlisted.filter((job) => fileOf(job) === label && (job.dedupeKey || job.lastFile)),
    moved: others.filter(isMoved),
    strangers: namesStrangers ? others.filter((job) => !isMoved(job) && (isCopy || !fileOf(job))) : [],
  }
}

type Unlisted = Awaited<ReturnType<typeof unlistedJobs>>

export function describeUnlisted({ removed, moved, strangers }: Unlisted, { isCopy }: Owner, prune: boolean): Line[] {
  const shown = ({ dedupeKey, name }: Unlisted['removed'][number]) => dedupeKey ?? name
  const names = strangers.slice(0, MOST_NAMED).map(({ name }) => name)
  const more = strangers.length > MOST_NAMED ? ` and ${strangers.length - MOST_NAMED} more` : ''
  const cause = isCopy ? 'belong to another file, or were never applied from this one' : 'belong to no file'
  return [
    ...removed.map((job) =>
      prune ? red(`- ${shown(job)}`) : dim(`  ${shown(job)} is no longer in the file; --prune would cancel it`),
    ),
    ...moved.map((job) => dim(`  ${shown(job)} was last applied from another file, so --prune leaves it`)),
    ...(names.length > 0 ? [yellow(`These jobs ${cause}, so --prune leaves them: ${names.join(', ')}${more}`)] : []),
    ...(prune && moved.length + names.length > 0 ? [dim('To end such a job, use "cronfire cancel JOB".')] : []),
  ]
}
