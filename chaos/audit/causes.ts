import { type Delivery, deliveriesOf } from './deliveries.ts'
import { type Evidence, groupBy, type StoredFire, type StoredRun, show } from './evidence.ts'
import { hasSucceeded } from './graphs.ts'

/** How a try can fail without reaching its target: the node froze before it had connected, or could not write. */
const FAILED_ON_THE_WAY = /Could not connect to \S+ within|EFBIG/
/** A fire can also be given up untried, while its receiver refuses others and is only probed. */
const NOT_SENT = /Not sent, as the receiver was refusing requests/

function isExcused({ fire, kind, name, attempts, result }: Delivery, wasRefused: boolean): boolean {
  const isPushed = kind === 'WEBHOOK' || kind === 'ACTION'
  const isPulled = kind === 'AGENT' || kind === 'COMMAND'
  if (result?.reason === 'OWNER_LOST') return isPushed && (name === 'unsafe' || attempts >= fire.maxAttempts)
  if (result?.status === 'FAILED' && isPushed) return wasRefused || FAILED_ON_THE_WAY.test(show(result))
  if (result?.reason === 'OVERLAP') return fire.overlap === 'SKIP' || fire.overlap === 'QUEUE'
  if (result?.call === 'UNHEARD') return kind === 'PING'
  if (result?.reason === 'MISSED') return fire.missed === 'SKIP' || (fire.missed === 'FIRE_ONCE' && isPulled)
  // Nobody stops a fire by hand here.
  if (result?.reason === 'CANCELLED' && result.status === 'UNKNOWN') return fire.overlap === 'REPLACE'
  return true
}

/** No jump of the clock here is long enough to pass what FIRE_ALL catches up on. A pause may cut a catch-up short. */
const dropsOccurrences = (fire: StoredFire) =>
  fire.missed === 'FIRE_ALL' && fire.missedOccurrences > 0 && fire.result?.reason !== 'CANCELLED'

const hasAllSucceeded = ({ steps }: StoredRun) =>
  steps.every((step) => hasSucceeded(step) || step.result?.passedOver === 'NO_FAILURE')

/** Giving up is also a way to account for everything, so whatever was not done needs a cause that allows it. */
export function* checkCauses(evidence: Evidence): Iterable<string> {
  const refusalsOf = groupBy(evidence.requests, ({ id, accepted }) => (accepted ? null : id))
  const hasRefused = evidence.requests.some(({ accepted }) => !accepted)
  for (const delivery of deliveriesOf(evidence)) {
    const { id, result, attempts, fire } = delivery
    const wasHeldBack = attempts === 0 && hasRefused && NOT_SENT.test(show(result))
    // A runner may be killed between a claim and its command. One that began is held to its result by `checkCommands`.
    if (result?.reason === 'OWNER_LOST' && fire.lineageId === evidence.commands.lineageId) continue
    if (isExcused(delivery, wasHeldBack || refusalsOf(id).length > 0)) continue
    yield `${id} ended ${show(result)} without cause: try ${attempts} of ${fire.maxAttempts}, ${fire.overlap}, ${fire.missed}`
  }
  for (const { id, missedOccurrences } of evidence.fires.filter(dropsOccurrences)) {
    yield `${id} counts ${missedOccurrences} as missed under FIRE_ALL`
  }
  for (const run of evidence.runs) {
    const results = run.steps.map(({ result }) => result?.status)
    if ((run.status === 'SUCCEEDED') !== hasAllSucceeded(run)) yield `${run.id} is ${run.status} with ${show(results)}`
  }
}
