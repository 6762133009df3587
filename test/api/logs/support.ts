export const CHUNK = 'cursor fireId step attempt droppedBytes text'

export const pageOf = async (api, id, args = '') =>
  (await api.query(`{ log(id: "${id}" ${args}) { hasMore chunks { ${CHUNK} } } }`)).log

export async function chunksOf(api, id, args = '') {
  const chunks = []
  for (let hasMore = true; hasMore; ) {
    const page = await pageOf(api, id, chunks[0] ? `${args} after: "${chunks.at(-1).cursor}"` : args)
    chunks.push(...page.chunks)
    hasMore = page.hasMore
  }
  return chunks
}

export const textOf = (chunks) => chunks.map(({ text }) => text).join('')
export const logOf = async (api, id, args = '') => textOf(await chunksOf(api, id, args))

export const append = async (agent, { claimToken }, text, more = {}) =>
  (await agent.mutate('appendLog', { claimToken, text, ...more }, 'nextOffset')).nextOffset
