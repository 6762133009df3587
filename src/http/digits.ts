// Yoga reads and writes with the platform's JSON, which would round long numbers.
import type { ExecutionResult } from 'graphql'
import type { GraphQLParams } from 'graphql-yoga'
import { parseJson, stringifyJson } from '../json.ts'

type Params = GraphQLParams | GraphQLParams[] | Response

/** Has one of Yoga's parsers read a request, whose `body` is missing on a GET. */
export async function parseKeepingDigits(
  parser: (request: Request) => Promise<Params> | Params,
  request: Request,
  body: string | undefined,
): Promise<Params> {
  let isJson = false
  async function json() {
    isJson = true
    return parseJson(body ?? '')
  }
  const params = await parser(Object.assign(request, { json }))
  if (isJson || !('variables' in params)) return params
  const variables = new URLSearchParams(body ?? request.url.replace(/^[^?]*/, '')).get('variables')
  return variables ? { ...params, variables: parseJson(variables) as GraphQLParams['variables'] } : params
}

export const withExactStringify = (result: ExecutionResult) => ({ ...result, stringify: stringifyJson })
