import { createHash } from 'node:crypto'
import { realpathSync } from 'node:fs'
import type { Context } from '../context.ts'
import { createJobs } from '../create-jobs.ts'
import { CliError } from '../errors.ts'
import { jobDefinitions, LIVE } from '../find.ts'
import type { JobDefinitionFragment } from '../generated/graphql.ts'
import { describeStep, needsPause } from '../jobs-file/diff.ts'
import { plan, type Step } from '../jobs-file/plan.ts'
import { readJobsFile } from '../jobs-file/read.ts'
import { isOwnerLabel, ownerLabel } from '../jobs-file/to-spec.ts'
import { count, dim, type Line, red, yellow } from '../output/text.ts'
import { mapWithProgress } from '../paging.ts'
import { inputName, readInput } from '../read-input.ts'

interface Options {
  dryRun?: boolean
  prune?: boolean
  yes?: boolean
}

export async function apply(context: Context, path: string, { dryRun = false, prune = false, yes }: Options) {
  const { terminal } = context
  const source = readJobsFile(await readInput(context.io, path), inputName(path))
  const owner = ownerOf(path, source.file.name)
  if (prune && !owner) throw new CliError('To prune from a pipe, give the file a top-level "name".')

  const steps = await plan(context, source, { owner, dryRun })
  const removed = owner ? await removedJobs(context, owner, steps) : []
  const toCancel = prune ? removed : []
  const difference = [...steps.flatMap(describeStep), ...removed.map((job) => describeRemoved(job, prune))]

  if (!source.file.name) terminal.note(...steps.flatMap((step) => warnOfOtherOwner(step, owner)))

  const mustAsk = toCancel.length > 0 && !dryRun && !yes
  if (mustAsk) {
    terminal.note(...difference)
    if (!terminal.canAsk)
      throw new CliError(`Nothing was changed. To cancel ${count(toCancel.length, 'job')}, add --yes.`)
    const question = `Apply this, and cancel ${count(toCancel.length, 'job')} for good?`
    if (!(await terminal.confirm(question))) throw new CliError('Nothing was changed.')
  }
  if (!dryRun) await carryOut(context, steps, toCancel)

  const keysOf = (keep: (step: Step) => boolean) => steps.filter(keep).map(({ spec }) => spec.key)
  const summary = {
    created: keysOf(({ action }) => action === 'create'),
    updated: steps.flatMap((step) =>
      step.action === 'update' ? { key: step.spec.key, changedFields: step.changedFields } : [],
    ),
    paused: keysOf(needsPause),
    cancelled: toCancel.map(({ dedupeKey }) => dedupeKey),
    unchanged: keysOf((step) => ['unchanged', 'ended'].includes(step.action) && !needsPause(step)),
  }
  const totals = Object.entries(summary).flatMap(([word, { length }]) => (length > 0 ? `${length} ${word}` : []))
  terminal.report({ dryRun, ...summary }, () => [
    ...(mustAsk ? [] : difference),
    `${dryRun ? 'Dry run, nothing written: ' : ''}${totals.join(', ') || 'No jobs'}.`,
  ])
}

/** By the whole path, so that two files called jobs.yaml never prune each other's jobs. */
function ownerOf(path: string, name: string | undefined): string | undefined {
  if (name) return ownerLabel(name)
  if (path === '-' || path.startsWith('/dev/')) return undefined
  return ownerLabel(createHash('sha256').update(realpathSync(path)).digest('hex').slice(0, 12))
}

/** The live jobs that this file made and no longer lists. A duplicate has the label too, but no key. */
async function removedJobs(context: Context, owner: string, steps: Step[]) {
  const listed = new Set(steps.flatMap((step) => ('job' in step ? step.job.lineageId : [])))
  const owned = await jobDefinitions(context, { labels: [owner], status: LIVE })
  return owned.filter((job) => job.dedupeKey && !listed.has(job.lineageId))
}

/** A file without a name takes no job over: it may be an export or a second checkout, which must change nothing. */
function warnOfOtherOwner(step: Step, owner: string | undefined): Line[] {
  if (step.action === 'create' || step.action === 'ended' || !step.job.dedupeKey) return []
  if (!step.job.labels.some((label) => isOwnerLabel(label) && label !== owner)) return []
  const advice = 'To take it over, give this file a top-level "name".'
  return [yellow(`${step.spec.key} belongs to another file, whose --prune can cancel it. ${advice}`)]
}

function describeRemoved({ dedupeKey }: JobDefinitionFragment, prune: boolean): Line {
  return prune ? red(`- ${dedupeKey}`) : dim(`  ${dedupeKey} is no longer in the file; --prune would cancel it`)
}

async function carryOut(context: Context, steps: Step[], toCancel: JobDefinitionFragment[]) {
  const { client, terminal } = context
  await createJobs(
    context,
    steps.flatMap((step) => (step.action === 'create' ? step.input : [])),
  )
  const changing = steps.filter((step) => step.action === 'update' || needsPause(step))
  await mapWithProgress(terminal, 'Updating', changing, async (step) => {
    if (step.action === 'create') return
    // Paused first, so that the new definition cannot fire in between.
    const paused = needsPause(step) ? await client.setCronJobEnabled({ id: step.job.id, enabled: false }) : undefined
    const { id, version } = paused?.cronJob ?? step.job
    if (step.action === 'update') await client.updateCronJob({ id, expectedVersion: version, patch: step.patch })
  })
  await mapWithProgress(terminal, 'Cancelling', toCancel, async ({ id, version }) => {
    const { confirmation } = await client.cancelCronJob({
      id,
      expectedVersion: version,
      reason: 'Removed from its file',
    })
    if (confirmation) await client.approveConfirmation({ id: confirmation.id })
  })
}
