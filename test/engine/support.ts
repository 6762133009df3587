import fc from 'fast-check'

export const to = (host, path) => ({ host: `http://host-${host}`, lane: `http://host-${host}/${path}` })

/** Few hosts, so that their limit is reached as well as those of their lanes. */
export const destinations = fc.tuple(fc.nat(1), fc.nat(6)).map(([host, path]) => to(host, path))

export function countBy(items, key) {
  const counts = {}
  for (const item of items) counts[item[key]] = (counts[item[key]] ?? 0) + 1
  return counts
}
