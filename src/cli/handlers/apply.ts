import type { Context } from '../context.ts'
import { CliError } from '../errors.ts'
import { carryOut } from '../jobs-file/carry-out.ts'
import { describeSteps, enabledChangeOf } from '../jobs-file/diff.ts'
import { ownerOf } from '../jobs-file/owner.ts'
import { plan, type Step } from '../jobs-file/plan.ts'
import { describeUnlisted, unlistedJobs } from '../jobs-file/prune.ts'
import { readJobsFile } from '../jobs-file/read.ts'
import { count } from '../output/text.ts'
import { inputName, readInput } from '../read-input.ts'

interface Options {
  dryRun?: boolean
  prune?: boolean
  yes?: boolean
}

export async function apply(context: Context, path: string, { dryRun = false, prune = false, yes }: Options) {
  const { terminal } = context
  const source = readJobsFile(await readInput(context.io, path), inputName(path))
  const owner = ownerOf(path, source.file)
  if (prune && !owner.label) throw new CliError('To prune from a pipe, give the file a top-level "name".')

  const steps = await plan(context, source, { owner: owner.label, dryRun })
  const unlisted = await unlistedJobs(context, owner, steps, prune)
  const toCancel = prune ? unlisted.removed : []
  const difference = [...(await describeSteps(context, steps)), ...describeUnlisted(unlisted, owner, prune)]

  const mustAsk = toCancel.length > 0 && !dryRun && !yes
  if (mustAsk) {
    terminal.note(...difference)
    if (!terminal.canAsk)
      throw new CliError(`Nothing was changed. To cancel ${count(toCancel.length, 'job')}, add --yes.`)
    const question = `Apply this, and cancel ${count(toCancel.length, 'job')} for good?`
    if (!(await terminal.confirm(question))) throw new CliError('Nothing was changed.')
  }
  if (!dryRun) await carryOut(context, steps, toCancel, owner)

  const keysOf = (keep: (step: Step) => boolean) => steps.filter(keep).map(({ spec }) => spec.key)
  const summary = {
    created: keysOf(({ action }) => action === 'create'),
    updated: steps.flatMap((step) =>
      step.action === 'update' ? { key: step.spec.key, changedFields: step.changedFields } : [],
    ),
    paused: keysOf((step) => enabledChangeOf(step) === 'pause'),
    resumed: keysOf((step) => enabledChangeOf(step) === 'resume'),
    cancelled: toCancel.map(({ dedupeKey, lineageId }) => dedupeKey ?? lineageId),
    unchanged: keysOf((step) => ['unchanged', 'ended'].includes(step.action) && !enabledChangeOf(step)),
  }
  const totals = Object.entries(summary).flatMap(([word, { length }]) => (length > 0 ? `${length} ${word}` : []))
  terminal.report({ dryRun, ...summary }, () => [
    ...(mustAsk ? [] : difference),
    `${dryRun ? 'Dry run, nothing written: ' : ''}${totals.join(', ') || 'No jobs'}.`,
  ])
}
