import { mergeSets, same } from '../ui/changes-to.ts'
import { keysOf } from '../ui/url-state.ts'
import { BLANK, type Draft, type Secret } from './draft.ts'
import { idsIn } from './except.ts'
import { labelsText, readLabels } from './labels.ts'

type Name = keyof Draft
type Versions<Value> = { base: Value; mine: Value; theirs: Value }

/** A field, or fields that make sense only together, that both editors changed, each in another way. */
export type Conflict = { name: Name; mine: Partial<Draft>; theirs: Partial<Draft> }

const NAMES = keysOf(BLANK)
const KINDS = ['schedule', 'target'] as const
/** My 5 must not meet their hours. */
const INTERVAL: Name[] = ['schedule.interval.everySeconds', 'intervalUnit']

const pick = (draft: Draft, names: Name[]): Partial<Draft> =>
  Object.fromEntries(names.map((name) => [name, draft[name]]))

/** The kind of schedule or target, and the fields of that kind. */
function partOf(draft: Draft, kind: (typeof KINDS)[number]): Name[] {
  const fields = NAMES.filter((name) => name.startsWith(`${kind}.${draft[kind].toLowerCase()}.`))
  return [kind, ...fields.flatMap((name) => (name === INTERVAL[0] ? INTERVAL : name))]
}

/** Their secrets without those that I removed, and with the values that I typed. */
function mergeSecrets({ base, mine, theirs }: Versions<Secret[]>) {
  // The names of headers have no case, and a row that differs only in that is better shown than doubled.
  const has = (secrets: Secret[], { name }: Secret) =>
    secrets.some((other) => other.name.trim().toLowerCase() === name.trim().toLowerCase())
  const numbered = (secrets: Secret[]) => secrets.map((secret, key) => ({ ...secret, key }))
  const kept = theirs.filter((secret) => has(mine, secret) || !has(base, secret))
  const typed = mine.filter(({ stored, value }) => !stored || value)
  // They added it too, or removed what I gave a new value.
  const contested = typed.filter((secret) => has(theirs, secret) !== has(base, secret))
  const withTyped = (rows: Secret[]) => numbered([...kept.filter((secret) => !has(rows, secret)), ...rows])
  return {
    mine: withTyped(typed),
    theirs: contested.length > 0 && withTyped(typed.filter((secret) => !contested.includes(secret))),
  }
}

/** Carries what was typed over `base` on to a newer version of the job. In a conflict, the draft holds my side. */
export function merge({ base, mine, theirs }: Versions<Draft>) {
  const draft = { ...theirs }
  const conflicts: Conflict[] = []

  function settle(name: Name, namesIn: (version: Draft) => Name[]) {
    const [before, my, their] = [base, mine, theirs].map((version) => pick(version, namesIn(version)))
    if (!my || !their || same(my, before) || same(my, their)) return
    Object.assign(draft, my)
    if (!same(their, before)) conflicts.push({ name, mine: my, theirs: their })
  }

  function settleField(name: Name) {
    if (Array.isArray(BLANK[name])) {
      const merged = mergeSecrets({ base: base[name], mine: mine[name], theirs: theirs[name] } as Versions<Secret[]>)
      Object.assign(draft, { [name]: merged.mine })
      if (merged.theirs) conflicts.push({ name, mine: { [name]: merged.mine }, theirs: { [name]: merged.theirs } })
    } else if (name === 'labels') {
      draft.labels = labelsText(mergeSets(readLabels(base.labels), readLabels(mine.labels), readLabels(theirs.labels)))
    } else if (name === 'except.calendarIds') {
      draft[name] = mergeSets(idsIn(base[name]), idsIn(mine[name]), idsIn(theirs[name])).sort().join(' ')
    } else if (name !== 'intervalUnit') settle(name, () => (INTERVAL.includes(name) ? INTERVAL : [name]))
  }

  for (const name of NAMES) if (!/^(schedule|target|interval)/.test(name)) settleField(name)
  for (const kind of KINDS) {
    // Half of my webhook in their message is no target.
    if (mine[kind] !== theirs[kind] || mine[kind] !== base[kind]) settle(kind, (version) => partOf(version, kind))
    else for (const name of partOf(mine, kind)) settleField(name)
  }
  return { draft, conflicts }
}
