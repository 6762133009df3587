import { type DocumentNode, GraphQLError, parse } from 'graphql'
import { count, type Limits, pastLimit } from './limits.ts'

/** Each node of each error is located by counting lines from the top, so in a long text errors go without. */
const MAX_LOCATED_CHARACTERS = 20_000
const MAX_LOCATED_LINES = 1000

function hasMore(text: string, pattern: RegExp, most: number): boolean {
  let found = 0
  while (found <= most && pattern.test(text)) found++
  return found > most
}

/** Parses a query, unless it is too long or nested too deeply. */
export function parseWithin(text: string, limits: Limits): DocumentNode {
  const refusal = (flaw: string) => pastLimit(limits, 'QUERY_TOO_COMPLEX', `The query ${flaw}.`)
  const tooLong = () => refusal(`has more than ${count(limits.tokens)} tokens. Pass large inputs as variables`)
  // The parser keeps a token for each comment, but does not count it.
  if (hasMore(text, /#.*/g, limits.tokens)) throw tooLong()
  const noLocation = text.length > MAX_LOCATED_CHARACTERS || hasMore(text, /\r\n?|\n/g, MAX_LOCATED_LINES)
  try {
    return parse(text, { maxTokens: limits.tokens, noLocation })
  } catch (error) {
    if (error instanceof RangeError) throw tooDeep(limits)
    if (!(error instanceof GraphQLError)) throw error
    if (error.message.endsWith('Parsing aborted.')) throw tooLong()
    error.extensions.code = 'GRAPHQL_PARSE_FAILED'
    throw error
  }
}

export const tooDeep = (limits: Limits) =>
  pastLimit(limits, 'QUERY_TOO_COMPLEX', `The query is nested more than ${limits.nesting} levels deep.`)
