import type { JobDefinitionFragment } from '../generated/graphql.ts'
import type { Entry } from './parse.ts'
import { programName } from './to-jobs.ts'

type Line = Pick<Entry, 'expression' | 'command' | 'stdin'>

/** What a line does, apart from when. */
export const workOf = ({ command, stdin }: Line) => JSON.stringify([command, stdin])

export const wholeOf = (line: Line) => `${line.expression.toLowerCase()} ${workOf(line)}`

/** From the surest sign that one line is an edit of another, to the weakest. */
const LIKENESSES: ((line: Line) => string)[] = [
  wholeOf,
  workOf,
  ({ command, expression }) => `${programName(command)} ${expression.toLowerCase()}`,
  ({ command }) => programName(command),
  ({ expression }) => expression.toLowerCase(),
]

/** The line that a job stands for now. */
export function lineOf({ schedule, target }: Pick<JobDefinitionFragment, 'schedule' | 'target'>): Line {
  return {
    expression: schedule.__typename === 'CronSchedule' ? schedule.expression : schedule.description,
    command: (target.__typename === 'CommandTarget' && target.command) || '',
    stdin: (target.__typename === 'CommandTarget' && target.stdin) || null,
  }
}

export function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>()
  for (const item of items) {
    const key = keyOf(item)
    groups.set(key, [...(groups.get(key) ?? []), item])
  }
  return groups
}

/** Pairs new lines with the jobs, among those whose line is gone, that they most resemble. */
export function findPredecessors(entries: Entry[], jobs: JobDefinitionFragment[]) {
  const pairs = new Map<Entry, JobDefinitionFragment>()
  const unpaired = new Set(jobs)
  for (const likeness of LIKENESSES) {
    const alike = groupBy(unpaired, (job) => likeness(lineOf(job)))
    for (const entry of entries) {
      // Jobs are listed newest first.
      const job = pairs.has(entry) ? undefined : alike.get(likeness(entry))?.pop()
      if (!job) continue
      pairs.set(entry, job)
      unpaired.delete(job)
    }
  }
  return pairs
}
