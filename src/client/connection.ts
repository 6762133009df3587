import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core'
import { parseJson, parseJsonValues } from '../json.ts'
import { CronfireError } from './errors.ts'

export interface ClientOptions {
  /** The server, with or without `/graphql`. */
  url: string
  token: string
  /** How long to wait for a reply. Default: 60. */
  timeoutSeconds?: number
  /** For programs that pass JSON values on: even `1.0` is read as an `ExactNumber`, and so is written as it came. */
  keepNumberSpelling?: boolean
}

export interface Connection {
  url: URL
  authorization: string
  timeoutSeconds: number
  parse(text: string): unknown
}

/** A query as text, or a typed document from GraphQL Code Generator (a string or a syntax tree). */
export type Document<Result, Variables> = string | DocumentTypeDecoration<Result, Variables>

export function connectionOf({ url, token, timeoutSeconds = 60, keepNumberSpelling }: ClientOptions): Connection {
  const endpoint = URL.canParse(url) ? new URL(url) : undefined
  if (!endpoint || !['http:', 'https:'].includes(endpoint.protocol)) {
    throw new CronfireError('BAD_OPTIONS', `The url must look like http://127.0.0.1:4000, but it is "${url}".`)
  }
  endpoint.pathname = endpoint.pathname.replace(/(\/graphql)?\/*$/, '/graphql')
  // A token read from a file usually ends in a line break.
  const bareToken = token?.trim() ?? ''
  if (!/^[ -~]+$/.test(bareToken)) {
    throw new CronfireError('BAD_OPTIONS', 'The token is missing, or is not one line of ASCII text.')
  }
  const parse = keepNumberSpelling ? parseJson : parseJsonValues
  return { url: endpoint, authorization: `Bearer ${bareToken}`, timeoutSeconds, parse }
}

export async function textOf(document: string | object): Promise<string> {
  if (typeof document === 'string' || document instanceof String) return document.toString()
  const { print } = await import('graphql')
  return print(document as import('graphql').DocumentNode)
}
