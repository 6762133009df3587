import { Counter, Gauge, Registry } from 'prom-client'
import type { Db } from '../db/db.ts'
import { promptly } from '../db/promptly.ts'
import { readClusterMetrics } from './cluster.ts'
import { resultMetrics } from './results.ts'

/** One node's metrics. Apart from those of jobs that opt in, every label takes its values from a fixed list. */
export class Metrics {
  readonly #registry = new Registry()
  readonly refusals = new Counter({
    name: 'cronfire_refusals_total',
    help: 'Requests that this node refused at a limit, by error code.',
    labelNames: ['code'],
    registers: [this.#registry],
  })
  readonly #databaseUp = this.#gauge('cronfire_database_up', '1 if the database answered this scrape.')
  #reading?: Promise<Registry>

  constructor(
    private readonly db: Db,
    read: Record<'subscribers' | 'requestBytes', () => number>,
  ) {
    db.observers.add(resultMetrics(this.#registry))
    this.#gauge('cronfire_subscribers', 'Open subscriptions on this node.', read.subscribers)
    this.#gauge(
      'cronfire_request_memory_bytes',
      'The heap that requests under way are estimated to hold.',
      read.requestBytes,
    )
    // Not prom-client's default metrics: they keep a timer running, which costs an idle server CPU and cannot be stopped.
    this.#gauge('process_resident_memory_bytes', 'Resident memory.', () => process.memoryUsage.rss())
    this.#gauge('nodejs_heap_size_used_bytes', 'JavaScript heap in use.', () => process.memoryUsage().heapUsed)
    this.#gauge('process_start_time_seconds', 'When the process started.', () => performance.timeOrigin / 1000)
    new Counter({
      name: 'process_cpu_seconds_total',
      help: 'User and system CPU time.',
      registers: [this.#registry],
      collect() {
        const { user, system } = process.cpuUsage()
        this.reset()
        this.inc((user + system) / 1e6)
      },
    })
  }

  /** Prometheus text. While the database is away, what only it knows is left out rather than stale. */
  async render(): Promise<string> {
    // Scrapes share a read, so that they cannot pile up on a database that hangs.
    this.#reading ??= readClusterMetrics(this.db, this.db.clock.now()).finally(() => {
      this.#reading = undefined
    })
    const cluster = await promptly(this.#reading).catch(() => undefined)
    this.#databaseUp.set(cluster ? 1 : 0)
    return Registry.merge(cluster ? [this.#registry, cluster] : [this.#registry]).metrics()
  }

  #gauge(name: string, help: string, read?: () => number): Gauge {
    const gauge: Gauge = new Gauge({
      name,
      help,
      registers: [this.#registry],
      collect: () => read && gauge.set(read()),
    })
    return gauge
  }
}
