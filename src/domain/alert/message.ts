// What people read, in Slack and in mail. It is plain text, and holds no content.
import type { Channel, IncidentEnding } from '../model.ts'
import { storableText } from '../storable.ts'
import { plural } from '../time.ts'
import { wantsKind } from './channel.ts'
import type { Case, Turn, Verdict } from './notice.ts'
import type { Digest } from './push.ts'

const GROUPS_PER_MESSAGE = 20
/** The groups of a message share these, down to ten each. */
const NAMES_PER_MESSAGE = 100
const FEWEST_NAMES = 10
const FURTHER_NAMES = 100
const NAME_LENGTH = 100
const SUBJECT_LENGTH = 150

export interface Message {
  subject: string
  text: string
}

export const clip = (text: string, length: number): string =>
  text.length > length ? `${storableText(text, length - 1)}…` : text

/** A line break in a name must not pass for a line of ours. */
export const oneLine = (text: string): string => text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ')

const nameOf = ({ name }: Case) => clip(oneLine(name), NAME_LENGTH)

export const linkTo = ({ fireId, cronJobId }: Pick<Case, 'fireId' | 'cronJobId'>, publicUrl: string): string =>
  fireId ? `${publicUrl}/fires/${fireId}` : `${publicUrl}/jobs/${cronJobId}`

/** Completes "One job …" and "Two jobs …". */
type Phrase = [one: string, many: string]

const is = (rest: string): Phrase => [`is ${rest}`, `are ${rest}`]
const was = (rest: string): Phrase => [`was ${rest}`, `were ${rest}`]
const has = (rest: string): Phrase => [`has ${rest}`, `have ${rest}`]

const endings: Record<IncidentEnding, Phrase> = {
  RECOVERED: has('recovered'),
  PAUSED: was('paused'),
  RESUMED: was('resumed'),
  CANCELLED: was('cancelled'),
  ENDED: has('ended'),
}

function phraseOf(turn: Turn, { kind, flapping, ending, isPaused }: Case): Phrase {
  const [one, many] = endings[ending ?? 'ENDED']
  const past = kind === 'LOSS' ? 'failed' : 'ran long'
  if (turn === 'ENDED') return [one, many]
  if (turn === 'PASSED' || ending === 'ENDED') return [`${past} and ${one}`, `${past} and ${many}`]
  if (isPaused) return [`${past} and was paused automatically`, `${past} and were paused automatically`]
  const still = turn === 'REMINDER' ? 'still ' : ''
  return is(`${still}${kind === 'LOSS' ? 'failing' : 'running long'}${flapping ? ' on and off' : ''}`)
}

/** Incidents of which the same is to be said. */
interface Group {
  turn: Turn
  phrase: Phrase
  incidents: [Case, ...Case[]]
  /** They have ended, but their jobs are in trouble again, so the end must not pass for the latest news. */
  isOutdated: boolean
}

const order: Turn[] = ['BEGAN', 'REMINDER', 'PASSED', 'ENDED']

/** New trouble first, and the larger groups before the smaller. */
export function groupsOf(verdicts: Verdict[]): Group[] {
  const groups = new Map<string, Group>()
  const troubled = new Set(verdicts.filter(({ turn }) => turn === 'BEGAN').map(({ incident }) => incident?.lineageId))
  for (const { turn, incident } of verdicts) {
    if (!turn || !incident) continue
    const phrase = phraseOf(turn, incident)
    const isOutdated = (turn === 'ENDED' || turn === 'PASSED') && troubled.has(incident.lineageId)
    const key = `${isOutdated}\n${phrase[0]}\n${incident.cause}`
    const group = groups.get(key)
    if (group) group.incidents.push(incident)
    else groups.set(key, { turn, phrase, incidents: [incident], isOutdated })
  }
  return [...groups.values()].sort(
    (a, b) => order.indexOf(a.turn) - order.indexOf(b.turn) || b.incidents.length - a.incidents.length,
  )
}

function headlineOf({ phrase: [one, many], incidents }: Pick<Group, 'phrase' | 'incidents'>): string {
  return incidents.length === 1 ? `${nameOf(incidents[0])} ${one}` : `${plural(incidents.length, 'job')} ${many}`
}

/** What happened, and why. */
export function sentenceOf(group: Group): string {
  const { turn, incidents } = group
  const fire = `${turn === 'ENDED' ? 'Before that, ' : ''}${incidents.length === 1 ? 'its fire' : 'the fire of each'}`
  return `${headlineOf(group)}. ${fire.replace(/^./, (first) => first.toUpperCase())} ${oneLine(incidents[0].cause)}.`
}

function namesOf(incidents: Case[], most: number): string {
  const names = incidents.slice(0, most).map(nameOf).join(', ')
  return incidents.length > most ? `${names} and ${(incidents.length - most).toLocaleString('en-US')} more` : names
}

function paragraphOf(group: Group, names: number, publicUrl: string): string {
  const { turn, incidents, isOutdated } = group
  return [
    sentenceOf(group),
    incidents.length > 1 && `Jobs: ${namesOf(incidents, names)}`,
    isOutdated ? 'That was before the new trouble above.' : turn !== 'ENDED' && incidents[0].hint,
    linkTo(incidents[0], publicUrl),
  ]
    .filter(Boolean)
    .join('\n')
}

/** The groups put together where they differ only in their causes. */
function withoutCauses(groups: Group[]): Pick<Group, 'phrase' | 'incidents'>[] {
  const phrases = new Map(groups.map(({ phrase }) => [phrase[0], phrase]))
  return [...phrases.values()].map((phrase) => ({
    phrase,
    incidents: groups.flatMap((group) => (group.phrase[0] === phrase[0] ? group.incidents : [])) as Group['incidents'],
  }))
}

export const headlinesOf = (groups: Group[]): string => withoutCauses(groups).map(headlineOf).join('; ')

export function paragraphsOf(groups: Group[], publicUrl: string): string[] {
  const further = withoutCauses(groups.slice(GROUPS_PER_MESSAGE)).map(({ phrase, incidents }) => {
    const jobs = plural(incidents.length, 'more job')
    return `For other causes, ${jobs} ${phrase[incidents.length === 1 ? 0 : 1]}: ${namesOf(incidents, FURTHER_NAMES)}`
  })
  const names = Math.max(Math.floor(NAMES_PER_MESSAGE / groups.length), FEWEST_NAMES)
  return [...groups.slice(0, GROUPS_PER_MESSAGE).map((group) => paragraphOf(group, names, publicUrl)), ...further]
}

/** One line for each job and kind. */
function linesOf({ listed, total, unlisted }: Digest, publicUrl: string): string[] {
  const newest = listed.filter(
    ({ id, lineageId, kind }) =>
      !listed.some((other) => other.lineageId === lineageId && other.kind === kind && other.id > id),
  )
  const lines = newest.map((notification) => {
    const { summary, alike } = notification
    const more = alike > 1 ? ` (and ${alike - 1} more like it)` : ''
    return `${oneLine(summary)}${more} ${linkTo(notification, publicUrl)}`
  })
  const untold = total - newest.reduce((sum, { alike }) => sum + alike, 0)
  if (untold > 0) lines.push(`… and ${plural(untold, 'more notification')}.`)
  if (unlisted.length > 0) lines.push(`Among them are losses of: ${oneLine(unlisted.join(', '))}.`)
  return lines
}

/** A job that ended by itself did so a day ago, which is no news. */
const isNews = (channel: Channel, { turn, incident }: Verdict) =>
  turn !== 'ENDED' || (wantsKind(channel, 'RECOVERY') && incident?.ending !== 'ENDED')

/** Tells of incidents, and of the notifications that belong to none. Null if there is nothing to say. */
export function messageOf(channel: Channel, verdicts: Verdict[], digest: Digest, publicUrl: string): Message | null {
  const groups = groupsOf(verdicts.filter((verdict) => isNews(channel, verdict)))
  const lines = linesOf(digest, publicUrl)
  const text = [...paragraphsOf(groups, publicUrl), ...(lines.length > 0 ? [lines.join('\n')] : [])].join('\n\n')
  if (!text) return null
  const only = digest.total === 1 ? digest.listed[0]?.summary : undefined
  const current = groups.filter(({ isOutdated }) => !isOutdated)
  const subject = headlinesOf(current) || oneLine(only ?? plural(digest.total, 'notification'))
  return { subject: clip(`[cronfire] ${subject}`, SUBJECT_LENGTH), text }
}

export const GREETING: Message = { subject: '[cronfire] A test', text: 'cronfire can reach this channel.' }
