// The rules of a graph are stated here again, apart from the server's own, so that a mistake there cannot hide itself.
import { type Evidence, groupBy, type StoredRun, show } from './evidence.ts'

type Step = StoredRun['steps'][number]

export const hasSucceeded = ({ result }: Step): boolean => ['SUCCESS', 'PARTIAL'].includes(result?.status ?? '')

const wasReached = ({ result }: Step) => result !== null && !result.passedOver
const wasStopped = ({ result }: Step) => result?.reason === 'CANCELLED'
const before = (step: Step, { steps }: StoredRun) => steps.filter(({ name }) => step.after.includes(name))

const bearsFailure = (step: Step, run: StoredRun): boolean =>
  wasReached(step)
    ? !hasSucceeded(step)
    : step.when === 'SUCCEEDED' && before(step, run).some((earlier) => bearsFailure(earlier, run))

function isOwed(step: Step, run: StoredRun): boolean {
  if (step.when === 'SUCCEEDED') return before(step, run).every(hasSucceeded)
  return step.when === 'ALWAYS' || before(step, run).some((earlier) => bearsFailure(earlier, run))
}

/** The most steps of the run that had to be sent one after another. */
export function longestChain(run: StoredRun, among = run.steps): number {
  // One tick can start a run and replace it, which then makes a single event.
  const wasCalledOff = ({ attempts, result }: Step) => attempts === 0 && result?.reason === 'CANCELLED'
  const isSent = (step: Step) =>
    wasReached(step) && !wasCalledOff(step) && !step.keptFromId && step.target.kind !== 'MESSAGE'
  return Math.max(0, ...among.map((step) => Number(isSent(step)) + longestChain(run, before(step, run))))
}

/** Each step ran if and only if its condition held, after the steps before it, and a resume kept what had succeeded. */
export function* checkGraphs({ runs, fires, requests }: Evidence): Iterable<string> {
  const [runsOf, firesOf] = [groupBy(runs, ({ fireId }) => fireId), groupBy(fires, ({ id }) => id)]
  const requestsOf = groupBy(requests, ({ id }) => id)
  for (const run of runs) {
    const [earlier] = runsOf(firesOf(run.fireId)[0]?.retryOfId ?? '')
    for (const [index, step] of run.steps.entries()) {
      const about = `Step ${step.name} of ${run.id}`
      const isExcused =
        step.result?.passedOver === 'STOP' && run.steps.some((each) => wasReached(each) && wasStopped(each))
      if (!step.result) yield `${about} has no result`
      else if (!isExcused && wasReached(step) !== isOwed(step, run))
        yield `${about} ended ${show(step.result)} against its condition`

      for (const { body } of requestsOf(`${run.fireId}_${index + 1}`)) {
        const missing = before(step, run).find((each) => wasReached(each) && !JSON.parse(body).data.steps[each.name])
        if (missing) yield `${about} was sent without the output of ${missing.name}`
      }

      const old = earlier?.steps[index]
      const wasDone = old && (hasSucceeded(old) || hasSucceeded({ ...old, result: old.lateResult ?? null }))
      if (step.keptFromId && !wasDone) yield `${about} was kept, and had not succeeded`
      if (!step.keptFromId && old && hasSucceeded(old)) yield `${about} had succeeded, and ran again`
    }
  }
}
