import { type Evidence, groupBy, type Heard, show } from './evidence.ts'
import { longestChain } from './graphs.ts'

export const heardByKind = (evidence: Evidence): Record<string, { cursor: string }[]> => ({
  fire: evidence.transitions,
  notification: evidence.notificationEvents,
  job: evidence.jobEvents,
  run: evidence.runEvents,
  message: evidence.messageEvents,
  confirmation: evidence.confirmationEvents,
})

function* checkAgainstFeed(evidence: Evidence): Iterable<string> {
  const feedOf = groupBy(evidence.feed, ({ kind }) => kind)
  for (const [kind, heard] of Object.entries(heardByKind(evidence))) {
    const fed = feedOf(kind)
    const at = (heard.length > fed.length ? heard : fed).findIndex((_, i) => heard[i]?.cursor !== fed[i]?.cursor)
    if (at < 0) continue
    yield `Event ${at + 1} of ${kind}s is ${show(fed[at]?.cursor)} in the feed, and the subscriber got ${show(heard[at]?.cursor)}`
  }
}

const openStatuses = [null, 'PENDING', 'RUNNING']
const rank = (status: string | null) => (openStatuses.includes(status) ? openStatuses.indexOf(status) : Infinity)

function* checkFireChains({ fires, transitions }: Evidence): Iterable<string> {
  const eventsOf = groupBy(transitions, ({ fire, from }) => (from === 'FINISHED' ? null : fire.id))
  for (const { id, status } of fires) {
    const events = eventsOf(id)
    const chains = events.every(({ from, to }, i) => from === (events[i - 1]?.to ?? null) && rank(to) > rank(from))
    if (!chains || events.at(-1)?.to !== status) {
      yield `${id} is ${status}, and the subscriber got ${show(events.map(({ from, to }) => `${from} to ${to}`))}`
    }
  }
}

const bySubject = (events: Heard[]) => groupBy(events, ({ subject }) => subject.id)
const changeOfAction: Record<string, string> = { PAUSE: 'PAUSED', RESUME: 'RESUMED' }

function* checkJobChanges({ jobs, jobEvents, acknowledged }: Evidence): Iterable<string> {
  const [eventsOf, askedOf] = [bySubject(jobEvents), groupBy(acknowledged, ({ id }) => id)]
  for (const { id, state, replacedById } of jobs) {
    const switches = askedOf(id).flatMap(({ action = '' }) => changeOfAction[action] ?? [])
    const end = replacedById ? ['REPLACED'] : ['ACTIVE', 'PAUSED'].includes(state) ? [] : ['ENDED']
    const owed = ['CREATED', ...switches, ...end]
    const heard = eventsOf(id).flatMap(({ change }) =>
      ['FIRING', 'IDLE', 'HEALTH'].includes(change ?? '') ? [] : change,
    )
    if (show(owed) !== show(heard)) yield `${id} went through ${show(owed)}, and the subscriber got ${show(heard)}`
  }
}

function* checkCounts(evidence: Evidence): Iterable<string> {
  const eventsOf = bySubject([...evidence.confirmationEvents, ...evidence.messageEvents, ...evidence.runEvents])
  function* expect(id: string, least: number, most = least) {
    const { length } = eventsOf(id)
    if (length < least || length > most) yield `${id} is owed ${least} events, and the subscriber got ${length}`
  }
  for (const { id, status } of evidence.confirmations) yield* expect(id, status === 'PENDING' ? 1 : 2)
  for (const { id } of evidence.messages) yield* expect(id, 1)
  // One for its start and one for the end of each step that was sent. Steps side by side may share one.
  for (const run of evidence.runs) yield* expect(run.id, 1 + longestChain(run), Infinity)
}

/** Subscribers have every event, in order, once. The feed could itself lack one, so the rows are asked as well. */
export function* checkEvents(evidence: Evidence): Iterable<string> {
  for (const check of [checkAgainstFeed, checkFireChains, checkJobChanges, checkCounts]) yield* check(evidence)
}
