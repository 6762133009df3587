import type { Random } from '../random.ts'
import type { ServerNode } from '../rig/server-node.ts'
import { PATIENCE_MS, sleep } from '../wait.ts'

const RETRY_MS = 100

interface ApiError {
  message: string
  extensions?: { code?: string }
}

/** A mutation's expected refusal, which has written nothing. */
export class Refused extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(`${code}: ${message}`)
  }
}

/** For `catch`: turns the named refusals into null. */
export const unless =
  (...codes: string[]) =>
  (error: unknown) =>
    error instanceof Refused && codes.includes(error.code) ? null : Promise.reject(error)

/** A careful client behind a load balancer: it asks a node that seems well, and again until it has an answer. */
export class Api {
  constructor(
    private readonly nodes: ServerNode[],
    private readonly random: Random,
    readonly token: string,
    /** Error replies other than UNAVAILABLE, by how often each came. */
    readonly oddReplies = new Map<string, number>(),
  ) {}

  as(token: string): Api {
    return new Api(this.nodes, this.random, token, this.oddReplies)
  }

  pickUrl(): string | null {
    const well = this.nodes.filter(({ url, frozen }) => url && !frozen)
    return well.length > 0 ? `${this.random.pick(well).url}/graphql` : null
  }

  note(errors: readonly ApiError[]): void {
    for (const { message, extensions } of errors) {
      const reply = `${extensions?.code}: ${message}`
      if (extensions?.code !== 'UNAVAILABLE') this.oddReplies.set(reply, (this.oddReplies.get(reply) ?? 0) + 1)
    }
  }

  async query<Data>(query: string, variables: object = {}): Promise<Data> {
    for (const deadline = performance.now() + PATIENCE_MS; performance.now() < deadline; await sleep(RETRY_MS)) {
      const reply = await this.#post<Data>(JSON.stringify({ query, variables })).catch(() => null)
      if (reply?.errors) this.note(reply.errors)
      else if (reply?.data) return reply.data
    }
    throw new Error(`No node answered ${query}\n${[...this.oddReplies.keys()].join('\n')}`)
  }

  async mutate<Payload>(name: string, input: object, selection = ''): Promise<Payload> {
    const type = name === 'approveConfirmation' ? 'DecideConfirmation' : name.replace(/^./, (c) => c.toUpperCase())
    const { payload } = await this.query<{ payload: Payload & { userErrors: { code: string; message: string }[] } }>(
      `mutation($input: ${type}Input!) { payload: ${name}(input: $input) { ${selection} userErrors { code message } } }`,
      { input },
    )
    const [refusal] = payload.userErrors
    if (refusal) throw new Refused(refusal.code, `${name}: ${refusal.message}`)
    return payload
  }

  async #post<Data>(body: string): Promise<{ data?: Data; errors?: ApiError[] } | null> {
    const url = this.pickUrl()
    if (!url) return null
    const headers = { 'content-type': 'application/json', authorization: `Bearer ${this.token}` }
    // It outwaits a frozen node. A request given up on could still be carried out, after a later one.
    return (await fetch(url, { method: 'POST', headers, body, signal: AbortSignal.timeout(PATIENCE_MS) })).json()
  }
}
