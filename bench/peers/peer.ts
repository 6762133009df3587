import { Agent } from 'undici'
import type { Job } from '../rig/jobs.ts'

export interface PeerSettings {
  /** Of its PostgreSQL database or Redis server. */
  url: string
  /** How many jobs it works on at once. */
  concurrency: number
}

/** What the benchmark asks of each scheduler. */
export interface Scheduling {
  create(jobs: Job[]): Promise<void>
  /** Called once all jobs exist, some seconds before the first is due. */
  begin(): Promise<void>
  /** How many successes its store holds. */
  recorded(): Promise<number>
}

export type OpenPeer = (settings: PeerSettings) => Promise<Scheduling>

/** A queue, with a worker whose handler does nothing. */
export interface Queueing {
  enqueue(count: number): Promise<void>
  startWorker(): Promise<void>
  stopWorker(): Promise<void>
  /** How many completions its store holds. */
  completed(): Promise<number>
}

export type OpenQueue = (settings: PeerSettings) => Promise<Queueing>

export const MESSAGE = 'Summarise yesterday’s orders.'

export type Delivery = Pick<Job, 'name' | 'origin' | 'path'>

export const deliveryOf = ({ name, origin, path }: Job): Delivery => ({ name, origin, path })

const agent = new Agent({ connections: 64 })

/** The work of one fire: a POST of about 200 bytes, through undici's cheapest interface. */
export function post({ name, origin, path }: Delivery) {
  const now = new Date().toISOString()
  const data = { fireId: name.padEnd(20), cronJobId: name.padEnd(20), scheduledFor: now, manual: false, payload: null }
  const body = JSON.stringify({ type: 'cron.fire', timestamp: now, data })
  return new Promise<void>((resolve, reject) => {
    agent.dispatch(
      { origin, path, method: 'POST', headers: { 'content-type': 'application/json' }, body },
      { onRequestStart() {}, onResponseEnd: () => resolve(), onResponseError: (_, error) => reject(error) },
    )
  })
}
