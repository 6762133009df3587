import type { IncomingMessage } from 'node:http'
import { GraphQLError } from 'graphql'
import type { SubscribePayload } from 'graphql-ws'
import type { Api } from '../graphql/api.ts'
import type { Call } from '../graphql/call.ts'
import { isOutage } from '../graphql/errors.ts'
import { accountOf } from '../graphql/limits/admission.ts'
import { anonymousLimits, type Limits, tokenLimits } from '../graphql/limits/limits.ts'
import type { Reservation } from '../graphql/limits/memory.ts'
import type { Peer, Prepare } from './graphql-ws.ts'

const TRY_AGAIN_LATER = 1013

/** Whoever is at the other end of a WebSocket. Turns their messages into calls of the API. */
export class SocketCaller {
  /** Set while the token is known to be valid. */
  account?: string
  /** The token has come, and the database has not yet said whose it is. */
  isSigningIn = false
  #authorization?: string
  #tenant: unknown
  readonly #address?: string
  readonly #closeListeners = new Set<() => void>()

  constructor(
    private readonly api: Api,
    { headers, socket: stream }: IncomingMessage,
    private readonly socket: { isOpen(): boolean; close: Peer['close'] },
  ) {
    this.#address = stream.remoteAddress
    this.#tenant = headers['cronfire-tenant']
    // Any other scheme is meant for a proxy on the way.
    if (/^bearer\b/i.test(headers.authorization ?? '')) this.#authorization = headers.authorization
  }

  get limits(): Limits {
    return this.account ? tokenLimits : anonymousLimits
  }

  /** Without a token only introspection answers, as over HTTP. One that cannot be checked now may come again. */
  async signIn(parameters: Record<string, unknown>): Promise<boolean> {
    const parameter = (name: string) => Object.entries(parameters).find(([key]) => key.toLowerCase() === name)?.[1]
    const given = parameter('authorization')
    this.#tenant = parameter('tenant') ?? parameter('cronfire-tenant') ?? this.#tenant
    if (typeof given === 'string') this.#authorization = given
    this.isSigningIn = true
    try {
      this.account = accountOf(await this.api.authenticator.authenticate(this.#authorization, this.#address))
      return this.#authorization === undefined || this.account !== undefined
    } catch (error) {
      // A limit, or an issuer that is away.
      if (error instanceof GraphQLError) this.socket.close(TRY_AGAIN_LATER, this.api.refusal(error).message)
      else if (isOutage(error as Error)) this.socket.close(TRY_AGAIN_LATER, 'The database is not available')
      else throw error
      return false
    } finally {
      this.isSigningIn = false
    }
  }

  /** `weight` is the heap that the message takes. */
  async prepare(
    { query, operationName, variables }: SubscribePayload,
    reservation: Reservation,
    weight: number,
  ): ReturnType<Prepare> {
    const { api } = this
    try {
      reservation.take(weight)
      const { principal, documents } = await api.admission.admit(this.#authorization, this.#address, this.#tenant)
      this.account = accountOf(principal)
      const prepared = documents.prepare(query, reservation)
      const { document, errors } = prepared
      if (errors.length > 0) return errors.map((error) => api.refusal(error))
      const call: Call = {
        principal,
        prepared,
        document,
        operationName,
        variables,
        reservation,
        onClose: this.#onClose,
      }
      const run = () =>
        prepared.operation(operationName).operation === 'subscription' ? api.subscribe(call) : api.execute(call)
      return { document, run }
    } catch (error) {
      return [api.refusal(error)]
    }
  }

  leave(): void {
    for (const listener of this.#closeListeners) listener()
  }

  readonly #onClose: Call['onClose'] = (listener, done) => {
    if (!this.socket.isOpen()) return listener()
    this.#closeListeners.add(listener)
    done.addEventListener('abort', () => this.#closeListeners.delete(listener))
  }
}
