import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, existsSync, openSync, readdirSync } from 'node:fs'
import { type AddressInfo, connect, createServer, type Server } from 'node:net'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { ServerNode } from './server-node.ts'

const BIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url))

/** One address that leads each connection to the next node that seems well. */
async function startBalancer(nodes: ServerNode[]): Promise<Server> {
  let turn = 0
  const balancer = createServer((near) => {
    const well = nodes.filter(({ url, frozen }) => url && !frozen)
    const url = well[turn++ % well.length]?.url
    if (!url) return void near.destroy()
    const far = connect(Number(new URL(url).port), '127.0.0.1')
    near.on('error', () => {}).on('close', () => far.destroy())
    far.on('error', () => {}).on('close', () => near.destroy())
    near.pipe(far).pipe(near)
  })
  await once(balancer.listen(0, '127.0.0.1'), 'listening')
  return balancer
}

/** A `cronfire runner` process, with a state directory that outlasts it. */
export class RunnerProcess {
  readonly deaths: string[] = []
  readonly #state: string
  #env: Record<string, string | undefined> = {}
  #balancer?: Server
  #child?: ChildProcess

  constructor(
    private readonly directory: string,
    private readonly nodes: ServerNode[],
  ) {
    this.#state = join(directory, 'commands')
    process.once('exit', () => this.#child?.kill('SIGKILL'))
  }

  /** How many commands run, or have yet to be reported. */
  get openCommands(): number {
    const agents = existsSync(this.#state) ? readdirSync(this.#state).map((name) => join(this.#state, name)) : []
    return agents.flatMap((agent) => readdirSync(agent).filter((run) => existsSync(join(agent, run, 'claim')))).length
  }

  async open(token: string): Promise<void> {
    this.#balancer = await startBalancer(this.nodes)
    const { port } = this.#balancer.address() as AddressInfo
    this.#env = { PATH: process.env.PATH, CRONFIRE_URL: `http://127.0.0.1:${port}`, CRONFIRE_TOKEN: token }
    this.start()
  }

  start(): void {
    const log = openSync(join(this.directory, 'runner.log'), 'a')
    const args = [BIN, 'runner', '--state-dir', this.#state, '--grace', '0s']
    const child = spawn(process.execPath, args, { env: this.#env, stdio: ['ignore', log, log] })
    closeSync(log)
    this.#child = child.once('exit', (code, signal) => {
      if (this.#child !== child) return
      this.deaths.push(`The runner ended by itself (${signal ?? code}); see runner.log`)
      this.#child = undefined
    })
  }

  async stop(signal: NodeJS.Signals): Promise<void> {
    const child = this.#child
    this.#child = undefined
    if (child?.kill(signal)) await once(child, 'exit')
  }

  async close(): Promise<void> {
    await this.stop('SIGTERM')
    this.#balancer?.close()
  }
}
