import { type Client, createClient } from 'graphql-ws'
import WebSocket from 'ws'
import { sleep } from '../wait.ts'
import type { Api } from './api.ts'

const RECONNECT_MS = 100

/** Logs one subscription. Whenever it loses its node, it goes on at another, behind its last cursor. */
export class Subscriber<Event extends { cursor: string }> {
  readonly events: Event[] = []
  #client?: Client
  #closed = false

  constructor(
    private readonly api: Api,
    field: string,
    selection: string,
    start: string | null,
    otherArguments = '',
  ) {
    void this.#follow(
      `subscription($after: String) { event: ${field}(after: $after ${otherArguments}) { cursor ${selection} } }`,
      start,
    )
  }

  close(): void {
    this.#closed = true
    this.#client?.terminate()
  }

  async #follow(query: string, start: string | null): Promise<void> {
    for (; !this.#closed; await sleep(RECONNECT_MS)) {
      const url = this.api.pickUrl()
      if (url) await this.#listen(url, { query, variables: { after: this.events.at(-1)?.cursor ?? start } })
    }
  }

  async #listen(url: string, operation: { query: string; variables: { after: string | null } }): Promise<void> {
    this.#client = createClient({
      url: url.replace('http', 'ws'),
      webSocketImpl: WebSocket,
      connectionParams: { authorization: `Bearer ${this.api.token}` },
      retryAttempts: 0,
    })
    try {
      // An event that comes with errors is not asked for again, so the audit finds it missing.
      for await (const { data, errors } of this.#client.iterate<{ event: Event }>(operation)) {
        if (errors) this.api.note(errors)
        else if (data) this.events.push(data.event)
      }
    } catch (failure) {
      if (Array.isArray(failure)) this.api.note(failure)
    }
  }
}
