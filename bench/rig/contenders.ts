import type { OpenPeer, Scheduling } from '../peers/peer.ts'
import { countNodes, countSuccesses, createJobs, jobInput } from './api.ts'
import { type Server, startCronfire } from './cronfire.ts'
import type { System } from './options.ts'
import { startProcess } from './process.ts'
import type { Scope } from './scope.ts'
import { freshPostgres, freshRedis, type Store } from './stores.ts'

export interface Scheduler extends Scheduling {
  pid: number
  /** Its database server, if it has one. */
  store?: Store
  /** Counts the successes one by one, where `recorded` reads a running total. */
  listed?(): Promise<number>
}

export interface Contender {
  system: System
  /** A first guess of what creating a job takes: the due time has to be chosen before. */
  createMs: number
  wholeMinutes?: boolean
  /** Takes most of a minute over a herd of 10,000. */
  slow?: boolean
  start(scope: Scope): Promise<Scheduler>
}

export async function schedulerOf(server: Server, store?: Store): Promise<Scheduler> {
  let since = 0
  const earlier = await countSuccesses(server)
  return {
    pid: server.pid,
    store,
    async create(jobs) {
      since = jobs[0]?.dueAt ?? 0
      await createJobs(server, jobs.map(jobInput))
    },
    async begin() {},
    recorded: async () => (await countSuccesses(server)) - earlier,
    listed: () =>
      countNodes(server, 'fires', `filter: { resultStatus: [SUCCESS], since: "${new Date(since).toISOString()}" }`),
  }
}

export const cronfire: Contender = {
  system: 'cronfire',
  createMs: 0.3,
  async start(scope) {
    const server = await startCronfire(scope)
    return schedulerOf(server, server.postgres)
  },
}

const PEERS = {
  'pg-boss': { file: 'pg-boss', store: freshPostgres, createMs: 0.8 },
  'bullmq-redis': { file: 'bullmq', store: freshRedis, createMs: 0.3 },
  'bullmq-postgres': { file: 'bullmq', store: freshPostgres, createMs: 1.6, slow: true },
  'graphile-worker': { file: 'graphile-worker', store: freshPostgres, createMs: 0.02, wholeMinutes: true, slow: true },
  posts: { file: 'posts', store: async () => undefined, createMs: 0.02 },
}

export type PeerName = keyof typeof PEERS

export function peer(system: PeerName, concurrency: number): Contender {
  const { file, store: startStore, ...traits } = PEERS[system]
  return {
    system,
    ...traits,
    async start(scope) {
      const store = await startStore(scope)
      const settings = { url: store?.url ?? '', concurrency }
      const { remote, pid } = await startProcess<OpenPeer>(scope, `peers/${file}.ts`, settings)
      return { create: remote.create, begin: remote.begin, recorded: remote.recorded, pid, store }
    },
  }
}

/** Each at its best concurrency for receivers that answer at once. */
export const peers = [
  peer('pg-boss', 2000),
  peer('bullmq-redis', 100),
  peer('bullmq-postgres', 30),
  peer('graphile-worker', 100),
]

export const posts = peer('posts', 64)
