import { dirname } from 'node:path'
import type { Context } from '../context.ts'
import { CliError, EXIT } from '../errors.ts'
import { carryOut } from '../jobs-file/carry-out.ts'
import { describeSteps } from '../jobs-file/diff.ts'
import { ownerOf } from '../jobs-file/owner.ts'
import { plan } from '../jobs-file/plan.ts'
import { describeUnlisted, unlistedJobs } from '../jobs-file/prune.ts'
import { readJobsFile, type Source } from '../jobs-file/read.ts'
import { countChanges, describeTotals, summariseJobs } from '../jobs-file/summary.ts'
import { removeThings, saveThings } from '../jobs-file/things/carry-out.ts'
import { thingKinds } from '../jobs-file/things/index.ts'
import { nounOf } from '../jobs-file/things/kind.ts'
import { planThings } from '../jobs-file/things/plan.ts'
import { describeRemoved, describeThings, summariseThings } from '../jobs-file/things/report.ts'
import { targetConverter } from '../jobs-file/to-input.ts'
import { count, type Line, yellow } from '../output/text.ts'
import { inputName, readInput } from '../read-input.ts'

interface Options {
  dryRun?: boolean
  validate?: boolean
  check?: boolean
  prune?: boolean
  yes?: boolean
}

/** Loaded on demand, as it brings the server's rules with it. */
const validate = async (context: Context, source: Source, path: string) =>
  (await import('../jobs-file/validate.ts')).validate(context, source, dirname(path))

function reportValid({ terminal }: Context, { file }: Source, path: string): void {
  const things = thingKinds.flatMap((kind) =>
    file[kind.section] ? count(file[kind.section]?.length ?? 0, nounOf(kind)) : [],
  )
  terminal.report({ valid: true }, () => [
    `${inputName(path)} is valid: ${[count(file.jobs.length, 'job'), ...things].join(', ')}.`,
  ])
}

async function askToPrune({ terminal }: Context, difference: Line[], jobs: number, things: number): Promise<void> {
  const losses = [
    jobs > 0 && `cancel ${count(jobs, 'job')}`,
    things > 0 && `delete ${count(things, jobs > 0 ? 'other item' : 'item')}`,
  ]
  const what = losses.filter(Boolean).join(' and ')
  terminal.note(...difference)
  if (!terminal.canAsk) throw new CliError(`Nothing was changed. To ${what}, add --yes.`)
  if (!(await terminal.confirm(`Apply this, and ${what} for good?`))) throw new CliError('Nothing was changed.')
}

function afterSaving(error: unknown): never {
  if (!(error instanceof CliError)) throw error
  throw new CliError('The jobs have problems, so only the rest of the file was saved.', ...error.details)
}

export async function apply(context: Context, path: string, options: Options): Promise<number> {
  const { check = false, yes } = options
  const [dryRun, prune] = [options.dryRun || check, options.prune || check]
  const source = readJobsFile(await readInput(context.io, path), inputName(path))
  if (options.validate || check) await validate(context, source, path)
  if (options.validate) {
    reportValid(context, source, path)
    return EXIT.ok
  }
  const owner = ownerOf(path, source.file)
  if (options.prune && !owner.label) throw new CliError('To prune from a pipe, give the file a top-level "name".')

  const toTarget = targetConverter(context, { dryRun, withoutSecrets: check })
  const things = await planThings(source.file, owner, { context, directory: dirname(path), toTarget, onlyReads: check })
  // The server stops at a name that it does not know yet, so what lies behind that is checked here.
  const makesThings = things.steps.some(({ action }) => action === 'create')
  const how = { owner: owner.label, dryRun, onlyReads: check }
  let steps = await plan(context, source, { ...how, isPending: things.isPending, problems: things.problems })
  if (makesThings && !check) await validate(context, source, path)

  const unlisted = await unlistedJobs(context, owner, steps, options.prune === true)
  const [toCancel, toDelete] = prune ? [unlisted.removed, things.removed] : [[], []]
  const difference = [
    ...describeThings(things),
    ...(await describeSteps(context, steps)),
    ...describeUnlisted(unlisted, owner, prune),
    ...describeRemoved(things, prune),
  ]
  const mustAsk = toCancel.length + toDelete.length > 0 && !dryRun && !yes
  if (mustAsk) await askToPrune(context, difference, toCancel.length, toDelete.length)

  if (!dryRun) {
    await saveThings(context, things.steps, owner)
    if (makesThings) steps = await plan(context, source, how).catch(afterSaving)
    await carryOut(context, steps, toCancel, owner)
  }
  const kept = await removeThings(context, dryRun ? [] : toDelete)

  const jobs = summariseJobs(steps, toCancel)
  const others = summariseThings(
    things,
    toDelete.filter((thing) => !kept.has(thing)),
  )
  const drift = check ? countChanges([jobs, ...Object.values(others)]) : undefined
  context.terminal.report({ dryRun, drift, ...jobs, ...others }, () => [
    ...(mustAsk ? [] : difference),
    drift === undefined
      ? `${dryRun ? 'Dry run, nothing written: ' : ''}${describeTotals(jobs, others)}`
      : `The server ${drift > 0 ? `differs from the file in ${count(drift, 'place')}` : 'is as the file says'}.`,
  ])
  for (const [{ kind, name }, why] of kept)
    context.terminal.note(yellow(`The ${nounOf(kind)} ${name} was not deleted. ${why}`))
  return drift ? EXIT.failed : kept.size > 0 ? EXIT.partial : EXIT.ok
}
