import { RefusedError } from '../../client/index.ts'
import type { Context } from '../context.ts'
import { CliError, EXIT } from '../errors.ts'
import { findJob, jobRows, LIVE } from '../find.ts'
import { type CronJobFragment, FilePauseDocument, type JobRowFragment } from '../generated/graphql.ts'
import { readInstant } from '../instant.ts'
import { bold, dim, type Line, red } from '../output/text.ts'
import { localZone, when } from '../output/time.ts'
import { mapWithProgress } from '../paging.ts'

type Job = JobRowFragment | CronJobFragment
type Outcome = Pick<Job, 'id' | 'name' | 'status' | 'enabled' | 'nextFireAt' | 'pausedUntil'> & {
  changed: boolean
  overrulesFile?: boolean
  error?: string
}

interface Options {
  label?: string[]
  until?: string
  for?: number
  tz?: string
}

function endOfPause({ until, for: seconds, tz }: Options): string | undefined {
  if (seconds !== undefined) return new Date(Date.now() + seconds * 1000).toISOString()
  return until === undefined ? undefined : readInstant(until, tz ?? localZone())
}

const setEnabled = (enabled: boolean) =>
  async function setEnabled(context: Context, references: string[], options: Options) {
    const until = endOfPause(options)
    const jobs = await select(context, references, options.label)
    const outcomes = await mapWithProgress(context.terminal, enabled ? 'Resuming' : 'Pausing', jobs, async (job) => {
      try {
        const overrulesFile = !enabled && !job.enabled && (await isPausedByFile(context, job))
        const { cronJob } = await context.client.setCronJobEnabled({ id: job.id, enabled, until })
        return {
          ...outcomeOf(cronJob ?? job, job.enabled !== enabled || (job.pausedUntil ?? undefined) !== until),
          ...(overrulesFile && { overrulesFile }),
        }
      } catch (error) {
        // One job's refusal does not hold up the others.
        if (!(error instanceof RefusedError)) throw error
        return { ...outcomeOf(job, false), error: error.userErrors.map(({ message }) => message).join(' ') }
      }
    })
    context.terminal.report(outcomes, () => outcomes.map((outcome) => describe(outcome, enabled)))
    return outcomes.some(({ error }) => error) ? EXIT.failed : EXIT.ok
  }

export const pause = setEnabled(false)
export const resume = setEnabled(true)

async function select(context: Context, references: string[], labels: string[] | undefined): Promise<Job[]> {
  if (references.length === 0 && !labels) throw new CliError('Name a job, or give --label.')
  const named = await Promise.all(references.map((reference) => findJob(context, reference)))
  // A draft inherits the labels of its original, and must not start along with it.
  const labelled = labels ? (await jobRows(context, { labels, status: LIVE })).filter(({ draft }) => !draft) : []
  if (labels && labelled.length === 0) throw new CliError(`No live job has the label ${labels.join(' and ')}.`)
  return [...new Map([...named, ...labelled.reverse()].map((job) => [job.id, job])).values()]
}

async function isPausedByFile({ client }: Context, { id }: Job): Promise<boolean> {
  return (await client.request(FilePauseDocument, { id })).cronJob?.filePause === 'OWN'
}

function outcomeOf({ id, name, status, enabled, nextFireAt, pausedUntil }: Job, changed: boolean): Outcome {
  return { id, name, status, enabled, nextFireAt, pausedUntil, changed }
}

function describe({ name, changed, overrulesFile, error, nextFireAt, pausedUntil }: Outcome, enabled: boolean): Line {
  if (error) return [red(`Cannot ${enabled ? 'resume' : 'pause'} `), bold(name), `: ${error}`]
  if (pausedUntil) return ['Paused ', bold(name), ' until ', ...when(pausedUntil)]
  if (overrulesFile) return [bold(name), ' was paused by its file, and now stays so until it is resumed']
  if (!changed) return dim(`${name} was ${enabled ? 'active' : 'paused'} already`)
  return [enabled ? 'Resumed ' : 'Paused ', bold(name), ...(nextFireAt ? ['; next fire ', ...when(nextFireAt)] : [])]
}
