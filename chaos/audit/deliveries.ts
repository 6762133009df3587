import { type Evidence, groupBy, isErased, type Result, type StoredFire, type StoredRun } from './evidence.ts'

/** A fire, or one step of its run, on its way to a target. */
export interface Delivery {
  id: string
  fire: StoredFire
  kind: string
  /** Of the action or the step. */
  name: string | null
  attempts: number
  result: Result | null
  status: string | null
}

/** The run neither passed over the step, nor kept it from an earlier run. */
const isOwn = (step?: StoredRun['steps'][number]) => !step?.result?.passedOver && !step?.keptFromId

export function deliveriesOf({ fires, runs }: Evidence): Delivery[] {
  const runsOf = groupBy(runs, ({ fireId }) => fireId)
  return fires.flatMap((fire) => {
    const [run] = runsOf(fire.id)
    const steps = (run?.steps ?? []).map(({ name, target, attempts, result }, index) => ({
      id: `${fire.id}_${index + 1}`,
      fire,
      kind: target.kind,
      name,
      attempts,
      result,
      status: result?.status ?? null,
    }))
    const status = run?.status === 'SUCCEEDED' ? 'SUCCESS' : fire.resultStatus
    const { id, targetKind: kind, targetRef: name, attempts, result } = fire
    return [{ id, fire, kind, name, attempts, result, status }, ...steps.filter((_, index) => isOwn(run?.steps[index]))]
  })
}

/** Holds the arrivals at one kind of target against what the database says of them. */
function* checkArrivals(
  evidence: Evidence,
  kinds: string[],
  arrivals: { id: string; accepted: boolean }[],
  mayRepeat: (delivery: Delivery) => boolean,
): Iterable<string> {
  const arrivalsOf = groupBy(arrivals, ({ id }) => id)
  const strays = new Set(arrivals.map(({ id }) => id))
  for (const delivery of deliveriesOf(evidence).filter(({ kind }) => kinds.includes(kind))) {
    const { id, fire, status, kind } = delivery
    const arrived = arrivalsOf(id)
    const most = status === 'SKIPPED' ? 0 : mayRepeat(delivery) ? fire.maxAttempts : 1
    strays.delete(id)
    if (arrived.length > most) yield `${kind} ${id} (${status}) arrived ${arrived.length} times, and may ${most}`
    if (status === 'SUCCESS' && !arrived.some(({ accepted }) => accepted)) yield `${id} succeeded, and never arrived`
  }
  for (const id of strays) yield `${id} arrived, and is the id of no stored fire or step`
}

/** A repeated webhook has the same id and body, and a successful one was really taken. */
export function* checkWebhooks(evidence: Evidence): Iterable<string> {
  const firsts = new Map<string, { id: string; body: string }>()
  for (const { id, body } of evidence.requests) {
    const { fireId, step = '' } = JSON.parse(body).data
    const first = firsts.get(fireId + step) ?? { id, body }
    firsts.set(fireId + step, first)
    if (first.id !== id) yield `${fireId} was sent as ${first.id} and as ${id}`
    if (first.body !== body) yield `${id} was sent with ${first.body} and with ${body}`
  }
  yield* checkArrivals(evidence, ['WEBHOOK'], evidence.requests, () => true)
}

/** An unsafe action never ran twice, and a safe one ran again only under the same id. */
export function checkActions(evidence: Evidence): Iterable<string> {
  const arrivals = evidence.actionRuns.map(({ deliveryId }) => ({ id: deliveryId, accepted: true }))
  return checkArrivals(evidence, ['ACTION'], arrivals, ({ name }) => name === 'safe')
}

/** A message is stored once, a workflow is started once, and an agent is given no more than its tries. */
export function* checkHandOvers(evidence: Evidence): Iterable<string> {
  const { claims, tenancy, messages, runs, fires } = evidence
  const kept = claims.filter(({ lineageId }) => !isErased(tenancy, lineageId))
  const arrivals = kept.map(({ fireId }) => ({ id: fireId, accepted: true }))
  yield* checkArrivals(evidence, ['AGENT', 'COMMAND'], arrivals, () => true)

  const stored = groupBy(deliveriesOf(evidence), ({ fire, kind, status }) =>
    kind === 'MESSAGE' && status === 'SUCCESS' ? fire.id : null,
  )
  const [messagesOf, runsOf] = [groupBy(messages, ({ fireId }) => fireId), groupBy(runs, ({ fireId }) => fireId)]
  for (const { id, status, replyTo } of fires) {
    const [owed, found] = [stored(id).length, messagesOf(id).length]
    if (!replyTo && owed !== found) yield `${id} should have ${owed} messages, and has ${found}`
    if (runsOf(id).length !== Number(status === 'HANDED_OFF')) yield `${id} is ${status} with ${runsOf(id).length} runs`
  }
}
