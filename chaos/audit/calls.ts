import { type Evidence, groupBy, type Result, show } from './evidence.ts'

/** An end that a secret URL answered with 200. */
export interface Answered {
  /** Of the callback's fire or step, or of the monitor's lineage. */
  id: string
  /** Its body, which no other call has. */
  proof: string
}

type Ended = { result: Result | null; lateResult?: Result | null }

const reportsOf = ({ result, lateResult }: Ended) => [result, lateResult].filter((each) => each?.call === 'REPORTED')

/** Each answered call is stored with its own work, once, and nothing is stored as reported that nobody reported. */
export function* checkCalls({ answeredCalls, fires, runs }: Evidence): Iterable<string> {
  const works = [
    ...fires.map((fire) => ({ ...fire, owner: fire.targetKind === 'PING' ? fire.lineageId : fire.id })),
    ...runs.flatMap(({ fireId, steps }) => steps.map((step, index) => ({ ...step, owner: `${fireId}_${index + 1}` }))),
  ]
  const reports = works.flatMap((work) => reportsOf(work).map((report) => `${work.owner}: ${report?.output}`))
  const [storedAs, answered] = [
    groupBy(reports, String),
    new Set(answeredCalls.map(({ id, proof }) => `${id}: ${proof}`)),
  ]
  for (const call of answered) if (storedAs(call).length !== 1) yield `${call} is stored ${storedAs(call).length} times`
  for (const report of reports) if (!answered.has(report)) yield `${report} is stored, and no such call was answered`
  for (const { id, targetKind, result } of fires) {
    if (targetKind === 'PING' && result?.status === 'SUCCESS' && !result.call)
      yield `${id} is ${show(result)} without a ping`
  }
}
