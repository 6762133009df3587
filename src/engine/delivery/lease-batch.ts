import { runsInProcess } from '../../domain/job/target.ts'
import type { Task } from '../../domain/model.ts'
import type { Delivery } from './deliveries.ts'
import { type Gate, type Gates, HOST_LIMIT, HOST_SHARE, LANE_LIMIT, TOTAL_LIMIT } from './gates.ts'

const MAX_BYTES_HELD = 128 * 1024 * 1024

type Candidate = Pick<Task, 'host' | 'lane' | 'attempts' | 'maxAttempts'>

/** A crash counts a claim as a try, so only what can well afford one may be claimed before its turn. */
const mayQueue = (task: Candidate) => task.attempts + 1 < task.maxAttempts && !runsInProcess(task)

/** Decides which tasks one transaction claims for this node, and holds their deliveries until it has committed. */
export class LeaseBatch {
  readonly deliveries: Delivery[] = []
  readonly #lanes = new Map<string, number>()
  readonly #hosts = new Map<string, number>()
  readonly #refusedLanes = new Set<string>()
  readonly #refusedHosts = new Set<string>()
  #count = 0

  /** `depth` bounds a queue, as a multiple of its gate's limit, whatever its pace. */
  constructor(
    private readonly gates: Gates<Delivery>,
    private bytes: number,
    private readonly depth: number,
  ) {}

  admit(task: Candidate): boolean {
    const queues = mayQueue(task)
    const fits = (gate: Gate<unknown> | undefined, limit: number, taken: number) => {
      const room = queues ? Math.min(gate?.room ?? Infinity, limit * this.depth) : 0
      return gate?.resumeAt == null && (gate?.load ?? 0) + taken < limit + room
    }
    const inLane = this.#lanes.get(task.lane) ?? 0
    const inHost = this.#hosts.get(task.host) ?? 0
    const host = this.gates.hosts.get(task.host)
    const fitsTotal =
      (this.bytes < MAX_BYTES_HELD && fits(this.gates.total, TOTAL_LIMIT, this.#count)) ||
      ((host?.load ?? 0) + inHost < HOST_SHARE && this.gates.total.active + this.#count < 2 * TOTAL_LIMIT)
    if (!fits(this.gates.lanes.get(task.lane), LANE_LIMIT, inLane)) this.#refusedLanes.add(task.lane)
    else if (!fits(host, HOST_LIMIT, inHost) || !fitsTotal) this.#refusedHosts.add(task.host)
    else {
      this.#lanes.set(task.lane, inLane + 1)
      this.#hosts.set(task.host, inHost + 1)
      this.#count++
      return true
    }
    return false
  }

  add(delivery: Delivery): void {
    this.deliveries.push(delivery)
    this.bytes += delivery.bytes
  }

  /** Once the deliveries have entered the gates: has each gate that refused a task say when it has room again. */
  markFullGates(): void {
    const { lanes, hosts } = this.gates
    const refused = [
      ...[...this.#refusedLanes].map((name) => lanes.get(name)),
      ...[...this.#refusedHosts].map((name) => hosts.get(name)),
    ]
    for (const gate of refused) {
      if (gate) gate.resumeAt ??= Math.min(gate.load - 1, Math.max(gate.limit - 1, gate.load / 2))
    }
  }
}
