import fc from 'fast-check'
import { applicantOf } from '../../src/engine/admission/applicant.ts'
import { REVIEW_EVERY_MS } from '../../src/engine/admission/gate.ts'
import { Gates } from '../../src/engine/admission/gates.ts'
import { LeaseBatch } from '../../src/engine/admission/lease-batch.ts'

export const to = (host, path) => ({ host: `http://host-${host}`, lane: `http://host-${host}/${path}` })

/** Few hosts, so that their limit is reached as well as those of their lanes. */
export const destinations = fc.tuple(fc.nat(1), fc.nat(6)).map(([host, path]) => to(host, path))

export const SUCCESS = { kind: 'success' }

/** Ready tasks of daily jobs, unless `more` says otherwise. */
export const tasksFor = (destination, count, more = {}) =>
  Array.from({ length: count }, (_, index) => ({
    ...(typeof destination === 'function' ? destination(index) : destination),
    id: 'fire',
    ...{ tenantId: null, attempts: 0, maxAttempts: 15, dueAt: new Date(0), giveUpAt: new Date(86_400_000), bytes: 0 },
    ...more,
  }))

export function countBy(items, key) {
  const counts = {}
  for (const item of items) counts[item[key]] = (counts[item[key]] ?? 0) + 1
  return counts
}

/** A node's gates on a clock of the test's own. It leases from `ready` as the dispatcher does. */
export function nodeWith(ready = [], { depth = Infinity, bytes = 0 } = {}) {
  const node = { ready, running: [], started: [], now: 0, hasRoom: false }
  const gates = new Gates({
    now: () => node.now,
    start(ticket) {
      node.running.push(ticket)
      node.started.push(ticket.item)
    },
    onRoom: () => (node.hasRoom = true),
    resumeIn() {},
  })
  return Object.assign(node, {
    gates,
    enter(tasks) {
      for (const task of tasks) gates.enter(task, applicantOf(task))
    },
    finish(ticket, attempt = SUCCESS) {
      gates.finish(ticket, attempt)
      gates.noteStored(1)
    },
    lease() {
      node.hasRoom = false
      const batch = new LeaseBatch(gates, bytes, depth)
      node.ready = node.ready.filter((task) => {
        const applicant = applicantOf(task)
        if (+task.dueAt > node.now || !batch.admit(applicant)) return true
        batch.add(task, applicant)
        return false
      })
      batch.enterGates()
    },
    /** Lets `ms` pass. Every 5 ms the receiver answers what was sent, and a refused task is due again a second later. */
    run(ms, answer) {
      for (const until = node.now + ms; node.now < until; ) {
        node.now += 5
        for (const ticket of node.running.splice(0)) {
          const attempt = answer(ticket.item, node.now)
          ticket.item.attempts++
          if (attempt.kind === 'retry')
            node.ready.push(Object.assign(ticket.item, { dueAt: new Date(node.now + 1000) }))
          node.finish(ticket, attempt)
        }
        gates.resume()
        if (node.now % REVIEW_EVERY_MS === 0) node.ready.push(...gates.review())
        if (node.now % 250 === 0) node.lease()
      }
    },
  })
}
