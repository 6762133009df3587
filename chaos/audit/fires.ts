import { type Evidence, groupBy, type StoredFire, type StoredRun, show } from './evidence.ts'

const isOpen = ({ status }: { status: string }) => status === 'PENDING' || status === 'RUNNING'

/** No fire or run stays open for ever. */
export function* checkEndings({ stuck, fires, runs, tasks }: Evidence): Iterable<string> {
  for (const id of stuck) yield `${id} was still open long after the last fault`
  for (const work of [...fires, ...runs].filter(isOpen)) yield `${show(work)} is open at the end`
  for (const { id } of tasks) yield `${id} is left as an open task`
}

/** A finished fire has one result: the one that was announced. */
export function* checkResults({ fires, transitions }: Evidence): Iterable<string> {
  const endingsOf = groupBy(transitions, ({ fire, from, to }) => (to === 'FINISHED' && from !== to ? fire.id : null))
  for (const { id, status, result, resultStatus } of fires) {
    const announced = endingsOf(id).map((ending) => ending.resultStatus)
    if ((status === 'FINISHED') !== (result !== null)) yield `${id} is ${status} with the result ${show(result)}`
    const all = [result?.status ?? null, ...announced]
    if (announced.length > 1 || all.some((each) => each !== resultStatus)) {
      yield `${id} is stored as ${resultStatus} with ${show(result)}, and was announced as ${show(announced)}`
    }
  }
}

const SKIPS_BY_POLICY = ['OVERLAP', 'MISSED', 'SCHEDULE_EXHAUSTED']

/** Stated here again, apart from the server's own rule, so that a mistake there cannot hide itself. */
function owedNotifications({ result }: StoredFire, run?: StoredRun): string[] {
  if (run) return run.status === 'FAILED' ? ['LOSS'] : []
  if (!result || result.reason === 'CANCELLED' || ['SUCCESS', 'PARTIAL'].includes(result.status)) return []
  if (result.call === 'UNHEARD') return result.status === 'SKIPPED' ? ['SKIP'] : []
  const isChosen = result.status === 'SKIPPED' && (!result.reason || SKIPS_BY_POLICY.includes(result.reason))
  return [isChosen ? 'SKIP' : 'LOSS']
}

/** Each loss, and each skip that nobody asked for, has one notification, which the subscriber got once. */
export function* checkNotifications({ fires, runs, notifications, notificationEvents }: Evidence): Iterable<string> {
  const runsOf = groupBy(runs, ({ fireId }) => fireId)
  const toldOf = groupBy(notifications, ({ kind, fireId }) => (kind === 'LOSS' || kind === 'SKIP' ? fireId : null))
  // A backfill reports its losses together.
  for (const fire of fires.filter(({ backfillId }) => !backfillId)) {
    const [owed, told] = [owedNotifications(fire, runsOf(fire.id)[0]), toldOf(fire.id).map(({ kind }) => kind)]
    if (show(owed) !== show(told))
      yield `${fire.id} (${show(fire.result)}) is owed ${show(owed)}, and has ${show(told)}`
  }
  const eventsOf = groupBy(notificationEvents, ({ notification }) => notification.id)
  for (const { id } of notifications) {
    if (eventsOf(id).length !== 1) yield `The subscriber got ${id} ${eventsOf(id).length} times`
  }
}
