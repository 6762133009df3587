/** The items, with those named in `first` and in `last` moved there. All others keep their order. */
export function inOrder<Item extends { name: string }>(items: Item[], first: string[], last: string[] = []): Item[] {
  const rank = ({ name }: Item) => (first.includes(name) ? first.indexOf(name) - first.length : last.indexOf(name) + 1)
  return items.toSorted((a, b) => rank(a) - rank(b))
}
