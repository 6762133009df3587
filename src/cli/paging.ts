import type { Terminal } from './output/terminal.ts'

interface Page<Item> {
  nodes: Item[]
  pageInfo: { hasNextPage: boolean; endCursor?: string | null }
}

const PAGE_SIZE = 100
const CONCURRENT_REQUESTS = 8

/** Reads a connection to its end, or up to `limit`. */
export async function collect<Item>(
  terminal: Terminal,
  readPage: (range: { first: number; after?: string | null }) => Promise<Page<Item>>,
  limit = Number.POSITIVE_INFINITY,
): Promise<Item[]> {
  const items: Item[] = []
  let after: string | null | undefined
  while (items.length < limit) {
    const { nodes, pageInfo } = await readPage({ first: Math.min(PAGE_SIZE, limit - items.length), after })
    items.push(...nodes)
    if (!pageInfo.hasNextPage) break
    after = pageInfo.endCursor
    terminal.progress(`Reading… ${items.length}`)
  }
  return items
}

/** Maps a few items at a time, and shows how far it has come. After a failure no further item starts. */
export async function mapWithProgress<Item, Result>(
  terminal: Terminal,
  activity: string,
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = []
  const queue = [...items.entries()].reverse()
  let done = 0
  async function worker() {
    try {
      for (let next = queue.pop(); next; next = queue.pop()) {
        results[next[0]] = await work(next[1])
        terminal.progress(`${activity}… ${++done} of ${items.length}`)
      }
    } finally {
      queue.length = 0
    }
  }
  await Promise.all(Array.from({ length: CONCURRENT_REQUESTS }, worker))
  return results
}
