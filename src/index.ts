import { type App, type ServerOptions, startApp } from './app.ts'

export { z } from 'zod'
export { ExactNumber } from './json.ts'
export { type ActionContext, type ActionDefinition, defineAction } from './targets/action/define-action.ts'
export type { ServerOptions }

export interface Server {
  /** Opens and migrates the database, listens, and starts the scheduler. */
  start(): Promise<void>
  /** Waits for requests and deliveries under way, for `drainSeconds` at most, then closes everything. */
  stop(): Promise<void>
  /** Such as `http://127.0.0.1:4000`. Known once started. */
  readonly url: string
  /** The first admin's token, unless another node made it. Known once started. */
  readonly adminToken: string | null
}

/** A server to embed in a program. It takes its settings from `options` alone, never from the environment. */
export function createServer(options: ServerOptions = {}): Server {
  let starting: Promise<App> | undefined
  let app: App | undefined
  const started = () => {
    if (!app) throw new Error('The server is not running; await start() first')
    return app
  }
  return {
    async start() {
      starting ??= startApp(options)
      app = await starting.catch((error: unknown) => {
        starting = undefined
        throw error
      })
    },
    async stop() {
      const running = await starting?.catch(() => undefined)
      await running?.stop()
      starting = app = undefined
    },
    get url() {
      return started().url
    },
    get adminToken() {
      return started().adminToken
    },
  }
}
