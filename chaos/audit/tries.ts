import { deliveriesOf } from './deliveries.ts'
import { type Evidence, groupBy, show } from './evidence.ts'

/** A worker gets each try once, and only after the one before has failed. Every try but the last is stored, once. */
export function* checkTries(evidence: Evidence): Iterable<string> {
  const claimsOf = groupBy(evidence.claims, ({ fireId }) => fireId)
  for (const { fireId, attempt } of evidence.claims) {
    const [same, before] = [attempt, attempt - 1].map((nth) => claimsOf(fireId).filter((each) => each.attempt === nth))
    if (same?.length !== 1) yield `Try ${attempt} of ${fireId} was handed out ${same?.length} times`
    if (attempt > 1 && before?.[0]?.reported !== 'FAILED') yield `Try ${attempt} of ${fireId} followed no failure`
  }
  const triesOf = groupBy(evidence.tries, ({ id }) => id)
  for (const { id, attempts, result } of deliveriesOf(evidence)) {
    const numbers = triesOf(id).map(({ number }) => number)
    // Work that ended as it waited for another try has all of its tries stored.
    const most = result?.status === 'SUCCESS' && !result.call ? attempts - 1 : attempts
    if (numbers.length < attempts - 1 || numbers.length > most || numbers.some((nth, index) => nth !== index + 1)) {
      yield `${id} had ${attempts} tries, and has stored ${show(numbers)}`
    }
  }
}

export const wasEverFull = (readings: Evidence['poolReadings']): boolean =>
  readings.some(({ running, waiting, maxRunning }) => running === maxRunning && waiting > 0)

/** The pool never ran more than it may, was seen to hold work back, and has all of its places again at the end. */
export function* checkPools({ poolReadings }: Evidence): Iterable<string> {
  for (const { running, maxRunning } of poolReadings) {
    if (running > maxRunning) yield `The pool ran ${running} at once, and may run ${maxRunning}`
  }
  if (!wasEverFull(poolReadings)) {
    yield 'The pool was never seen to be full'
  }
  const last = poolReadings.at(-1)
  if (last?.running || last?.waiting) yield `The pool is left with ${show(last)}`
}
