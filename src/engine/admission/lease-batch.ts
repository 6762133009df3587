import { getHeapStatistics } from 'node:v8'
import type { Applicant } from './applicant.ts'
import type { Gate } from './gate.ts'
import { type Gates, HOST_LIMIT, HOST_SHARE, LANE_LIMIT, MAX_AT_RISK } from './gates.ts'

const MAX_BYTES_HELD = Math.min(512 * 1024 * 1024, getHeapStatistics().heap_size_limit / 4)

const countUp = (counts: Map<string, number>, name: string) => counts.set(name, (counts.get(name) ?? 0) + 1)

/** Decides which tasks one transaction leases to this node, and holds their deliveries until it has committed. */
export class LeaseBatch<T extends { bytes: number }> {
  readonly admitted: [item: T, applicant: Applicant][] = []
  readonly #now: number
  readonly #lanes = new Map<string, number>()
  readonly #hosts = new Map<string, number>()
  /** By gate and cohort, how many have been let in on their fair share. */
  readonly #shares = new Map<string, number>()
  readonly #refusedLanes = new Set<string>()
  readonly #refusedHosts = new Set<string>()
  #count = 0

  /** `bytes` are held already. `depth` bounds a queue, as a multiple of its gate's limit, whatever its pace. */
  constructor(
    private readonly gates: Gates<T>,
    private bytes: number,
    private readonly depth: number,
  ) {
    this.#now = gates.keeper.now()
  }

  admit(applicant: Applicant): boolean {
    const { lane, host } = applicant
    if (!this.#fits(applicant, this.gates.lanes.get(lane), LANE_LIMIT, this.#lanes.get(lane))) {
      this.#refusedLanes.add(lane)
      return false
    }
    if (
      !this.#fits(applicant, this.gates.hosts.get(host), HOST_LIMIT, this.#hosts.get(host)) ||
      !this.#fitsNode(applicant)
    ) {
      this.#refusedHosts.add(host)
      return false
    }
    countUp(this.#lanes, lane)
    countUp(this.#hosts, host)
    this.#count++
    return true
  }

  add(item: T, applicant: Applicant): void {
    this.admitted.push([item, applicant])
    this.bytes += item.bytes
  }

  /** Once the transaction has committed. Each gate that refused a task will say when it has room again. */
  enterGates(): void {
    const { gates } = this
    const now = gates.keeper.now()
    for (const [item, applicant] of this.admitted) gates.enter(item, applicant, now)
    const refused = [
      ...[...this.#refusedLanes].map((name) => gates.lanes.get(name)),
      ...[...this.#refusedHosts].map((name) => gates.hosts.get(name)),
    ]
    for (const gate of refused) {
      if (gate) gate.resumeAt ??= Math.min(gate.load - 1, Math.max(gate.limit - 1, gate.load / 2))
    }
  }

  #fits(applicant: Applicant, gate: Gate<T> | undefined, limit: number, coming = 0): boolean {
    if (!gate) return coming < limit + (applicant.mayQueue ? limit * this.depth : 0)
    if (coming === 0 && gate.takesAsProbe(applicant, this.#now)) return true
    return gate.hasRoom(applicant, coming, this.depth, this.#now) || this.#takeShare(applicant, gate, coming)
  }

  #takeShare(applicant: Applicant, gate: Gate<T>, coming: number, most = Infinity): boolean {
    const key = `${gate.name} ${applicant.tenant} ${applicant.cohort}`
    if ((this.#shares.get(key) ?? 0) >= Math.min(most, gate.fairShare(applicant, coming, this.depth, this.#now)))
      return false
    countUp(this.#shares, key)
    return true
  }

  #fitsNode(applicant: Applicant): boolean {
    const { total, hosts } = this.gates
    const host = hosts.get(applicant.host)
    if (this.bytes < MAX_BYTES_HELD && this.#fits(applicant, total, total.limit, this.#count)) return true
    const hostLoad = (host?.load ?? 0) + (this.#hosts.get(applicant.host) ?? 0)
    if (hostLoad < HOST_SHARE) return total.active + this.#count < MAX_AT_RISK
    return host !== undefined && this.bytes < 1.1 * MAX_BYTES_HELD && this.#takeShare(applicant, host, 0, LANE_LIMIT)
  }
}
