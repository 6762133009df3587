import type { Context } from '../context.ts'
import { findJob, fireRows } from '../find.ts'
import type { FireFilter, FireStatus, ResultStatus } from '../generated/graphql.ts'
import { fireTable } from '../output/fires.ts'

interface Options {
  limit: number
  status?: (FireStatus | ResultStatus)[]
  manual?: boolean
  ids?: boolean
}

const isFireStatus = (word: string): word is FireStatus =>
  ['PENDING', 'RUNNING', 'HANDED_OFF', 'FINISHED'].includes(word)

export async function runs(
  context: Context,
  reference: string | undefined,
  { limit, status = [], manual, ids }: Options,
) {
  const { terminal } = context
  const job = reference === undefined ? undefined : await findJob(context, reference)
  const read = (filter: FireFilter) => fireRows(context, { cronJobId: job?.id, manual, ...filter }, limit)

  // The API joins its two filters with "and"; `--status failed,running` means "or".
  const progress = status.filter(isFireStatus)
  const results = progress.includes('FINISHED') ? [] : status.filter((word) => !isFireStatus(word))
  const lists = await Promise.all([
    status.length === 0 ? read({}) : [],
    progress.length > 0 ? read({ status: progress }) : [],
    results.length > 0 ? read({ resultStatus: results as ResultStatus[] }) : [],
  ])
  const fires = lists
    .flat()
    .sort((a, b) => Date.parse(b.scheduledFor) - Date.parse(a.scheduledFor))
    .slice(0, limit)

  terminal.report(fires, () => (fires.length > 0 ? fireTable(fires, terminal.width, { withJob: !job, ids }) : []))
  if (fires.length === 0 && !terminal.wantsJson) {
    terminal.note(status.length > 0 || manual ? 'No fire matches.' : 'Nothing has fired yet.')
  }
}
