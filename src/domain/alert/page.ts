// PagerDuty's Events API v2. It takes one event in a request, and about 120 a minute for one routing key.
import { uniqueId } from '../ids.ts'
import { clip, GREETING, groupsOf, headlinesOf, linkTo, paragraphsOf, sentenceOf } from './message.ts'
import type { Verdict } from './notice.ts'

export const PAGE_EVERY_MS = 500
/** More jobs than this that begin to fail together are an outage, which is one alert. */
export const OUTAGE_ABOVE = 20
const SUMMARY_LENGTH = 1024

/** An event, apart from its routing key. */
export interface PageEvent {
  event_action: 'trigger' | 'acknowledge' | 'resolve'
  dedup_key: string
  payload?: object
  links?: { href: string; text: string }[]
}

const OUTAGE = 'cronfire-outage-'

export const isOutageKey = (key: string | null): key is string => key?.startsWith(OUTAGE) === true

function trigger(key: string, verdicts: Verdict[], publicUrl: string): PageEvent {
  const groups = groupsOf(verdicts)
  const [first] = groups
  const isLoss = groups.some(({ incidents }) => incidents[0].kind === 'LOSS')
  return {
    event_action: 'trigger',
    dedup_key: key,
    payload: {
      summary: clip(first && groups.length === 1 ? sentenceOf(first) : headlinesOf(groups), SUMMARY_LENGTH),
      source: URL.parse(publicUrl)?.host ?? 'cronfire',
      severity: isLoss ? 'error' : 'warning',
      custom_details: { details: paragraphsOf(groups, publicUrl).join('\n\n') },
    },
    links: first ? [{ href: linkTo(first.incidents[0], publicUrl), text: 'Open in cronfire' }] : [],
  }
}

const isTrigger = ({ turn }: Verdict) => turn === 'BEGAN' || turn === 'REMINDER'

/** An alert that stands for many jobs is not acknowledged for one of them, and nobody is paged for what is over. */
const isSilent = (verdict: Verdict) => {
  const { turn, notice } = verdict
  if (turn === 'ACKNOWLEDGED') return !notice.pageKey || isOutageKey(notice.pageKey)
  return turn === 'ENDED' ? !notice.pageKey : !isTrigger(verdict)
}

/** A trigger for an open alert pages nobody. So when a long run fails, its alert is ended, and the loss is told anew. */
function endingFirst(verdict: Verdict): Verdict {
  const { turn, notice } = verdict
  if (turn !== 'BEGAN' || !notice.pageKey) return verdict
  return { ...verdict, turn: 'ENDED', next: { ...notice, pageKey: null, toldAt: null, toldKind: null } }
}

/**
 * The next event, and the verdicts that are dealt with once it is on its way. The others stay due. Ends come first, so
 * that a job's resolve never closes its next alert. `sharing` counts the notices of each outage.
 */
export function nextPage(
  due: Verdict[],
  sharing: Map<string, number>,
  publicUrl: string,
): { event: PageEvent | null; done: Verdict[] } {
  const verdicts = due.map(endingFirst)
  const ends = verdicts.filter(({ turn, notice }) => turn === 'ENDED' && notice.pageKey)
  const left = new Map(sharing)
  for (const { notice } of ends)
    if (isOutageKey(notice.pageKey)) left.set(notice.pageKey, (left.get(notice.pageKey) ?? 0) - 1)
  const goesOn = ({ turn, notice }: Verdict) => turn === 'ENDED' && (left.get(notice.pageKey ?? '') ?? 0) > 0
  const silent = verdicts.filter((verdict) => isSilent(verdict) || goesOn(verdict))
  const waiting = verdicts.filter((verdict) => !isSilent(verdict) && !goesOn(verdict))

  const fresh = waiting.filter(({ notice }) => !notice.pageKey)
  const outage = fresh.length > OUTAGE_ABOVE ? OUTAGE + uniqueId() : null
  const keyOf = ({ notice, incident }: Verdict) => notice.pageKey ?? outage ?? `cronfire-${incident?.lineageId}`
  const first =
    waiting.find(({ turn }) => turn === 'ENDED') ?? waiting.find(({ turn }) => turn === 'BEGAN') ?? waiting[0]
  if (!first) return { event: null, done: silent }
  const key = keyOf(first)
  const told = waiting.filter((verdict) => keyOf(verdict) === key && isTrigger(verdict) === isTrigger(first))
  const event: PageEvent = isTrigger(first)
    ? trigger(key, told, publicUrl)
    : { event_action: first.turn === 'ENDED' ? 'resolve' : 'acknowledge', dedup_key: key }
  const keyed = told.map((verdict) => ({ ...verdict, next: verdict.next && { ...verdict.next, pageKey: key } }))
  return { event, done: [...silent, ...(isTrigger(first) ? keyed : told)] }
}

const TEST_KEY = 'cronfire-test'

/** PagerDuty accepts and drops the end of an alert that is not open, so this alone wakes nobody. */
export const TEST_RESOLVE: PageEvent = { event_action: 'resolve', dedup_key: TEST_KEY }

export const TEST_TRIGGER: PageEvent = {
  event_action: 'trigger',
  dedup_key: TEST_KEY,
  payload: { summary: GREETING.text, source: 'cronfire', severity: 'info' },
}
