import { stringifyJson } from '../../json.ts'

export const same = (a: unknown, b: unknown) => stringifyJson(a) === stringifyJson(b)

/** The entries of `after` that are not as in `before`. A form sends only these, so it undoes nobody else's change. */
export function changesTo<Values extends object>(before: Values, after: Values): Partial<Values> {
  const changed = Object.entries(after).filter(([key, value]) => !same(value, before[key as keyof Values]))
  return Object.fromEntries(changed) as Partial<Values>
}

/** Their set, with what I added and without what I removed. */
export function mergeSets<Item>(base: Item[], mine: Item[], theirs: Item[]) {
  const added = mine.filter((item) => !base.includes(item))
  return [...new Set([...theirs.filter((item) => mine.includes(item) || !base.includes(item)), ...added])]
}
