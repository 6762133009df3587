import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core'
import { parseJson, parseJsonValues } from '../json.ts'
import { CronfireError } from './errors.ts'
import { headerValue, Token, type TokenOption } from './token.ts'

export interface ClientOptions {
  /** The server, with or without `/graphql`. */
  url: string
  /** A function is asked at the first request, and again whenever the server refuses the token that it gave. */
  token: TokenOption
  /** For a person of the service: the key of the tenant to act in. */
  tenant?: string
  /** How long to wait for a reply. Default: 60. */
  timeoutSeconds?: number
  /** For programs that pass JSON values on: even `1.0` is read as an `ExactNumber`, and so is written as it came. */
  keepNumberSpelling?: boolean
}

export interface Connection {
  url: URL
  token: Token
  tenant?: string
  timeoutSeconds: number
  parse(text: string): unknown
}

/** A query as text, or a typed document from GraphQL Code Generator (a string or a syntax tree). */
export type Document<Result, Variables> = string | DocumentTypeDecoration<Result, Variables>

export function connectionOf({
  url,
  token,
  tenant,
  timeoutSeconds = 60,
  keepNumberSpelling,
}: ClientOptions): Connection {
  const endpoint = URL.canParse(url) ? new URL(url) : undefined
  if (!endpoint || !['http:', 'https:'].includes(endpoint.protocol)) {
    throw new CronfireError('BAD_OPTIONS', `The url must look like http://127.0.0.1:4000, but it is "${url}".`)
  }
  endpoint.pathname = endpoint.pathname.replace(/(\/graphql)?\/*$/, '/graphql')
  const parse = keepNumberSpelling ? parseJson : parseJsonValues
  return {
    url: endpoint,
    token: new Token(token),
    tenant: tenant === undefined ? undefined : headerValue('tenant', tenant),
    timeoutSeconds,
    parse,
  }
}

export async function textOf(document: string | object): Promise<string> {
  if (typeof document === 'string' || document instanceof String) return document.toString()
  const { print } = await import('graphql')
  return print(document as import('graphql').DocumentNode)
}
