import { type Alerts, type Evidence, groupBy, show } from './evidence.ts'

/** How many jobs the messages say this of, whether they name one or count many. */
function countJobs(messages: string[], phrase: string): number {
  const pattern = new RegExp(`^(?:For other causes, )?(?:([\\d,]+) (?:more )?jobs?|[^.:\\n]+?) (?:${phrase})[.:]`, 'gm')
  const matches = [...messages.join('\n').matchAll(pattern)]
  return matches.reduce((sum, [, count = '1']) => sum + Number(count.replaceAll(',', '')), 0)
}

const OVER = '(?:has|have) recovered|(?:was|were) (?:paused|resumed|cancelled)'

function* checkMessages({ incidents, messages }: Alerts): Iterable<string> {
  const begun = countJobs(messages, '(?:is|are) failing(?: on and off)?|failed and [a-z ]+')
  if (begun !== incidents.length) yield `Slack heard ${begun} incidents begin, and there are ${incidents.length}`
  const [heard, ended] = [countJobs(messages, `(?:failed and )?(?:${OVER})`), incidents.filter(({ ending }) => ending)]
  if (heard !== ended.length) yield `Slack heard ${heard} incidents end, and ${ended.length} have ended`
}

function* checkPages({ incidents, events }: Alerts): Iterable<string> {
  const open = new Set<string>()
  for (const { event_action: action, dedup_key: key } of events) {
    if (open.has(key) === (action === 'trigger')) yield `PagerDuty got a ${action} out of turn for ${key}`
    if (action === 'trigger') open.add(key)
    else open.delete(key)
  }
  const failing = new Set(incidents.flatMap(({ lineageId, ending }) => (ending ? [] : `cronfire-${lineageId}`)))
  const outages = [...open].filter((key) => key.startsWith('cronfire-outage-'))
  const unpaged = [...failing].filter((key) => !open.has(key))
  for (const key of open) if (!failing.has(key) && !outages.includes(key)) yield `${key} was never resolved`
  if (outages.length === 0 && unpaged.length > 0) yield `PagerDuty has no alert for ${show(unpaged)}`
  if (outages.length > unpaged.length) yield `${show(outages)} stand for ${unpaged.length} failing jobs`
}

export function* checkHeard(alerts: Alerts): Iterable<string> {
  yield* checkMessages(alerts)
  yield* checkPages(alerts)
}

/** A job that fails has an incident, and people hear once of its beginning and once of its end. */
export function* checkIncidents({ alerts, fires, jobs, notifications }: Evidence): Iterable<string> {
  const lostIds = new Set(notifications.filter(({ kind }) => kind === 'LOSS').map(({ fireId }) => fireId))
  const lost = fires.filter(({ id, manual, tenant }) => lostIds.has(id) && !manual && !tenant)
  const [lostOf, incidentsOf] = [groupBy(lost, (fire) => fire.lineageId), groupBy(alerts.incidents, (i) => i.lineageId)]
  for (const { id, state } of jobs) {
    const [owed, own] = [lostOf(id).length, incidentsOf(id)]
    if (state === 'FAILED' && owed > 0 && own.length !== 1) yield `${id} failed, and has ${own.length} incidents`
    if (own.filter(({ ending }) => !ending).length > 1) yield `${id} has several open incidents`
  }
  yield* checkHeard(alerts)
}
