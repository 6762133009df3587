import { setTimeout as sleep } from 'node:timers/promises'
import type { App } from '../../src/app.ts'
import type { Client } from '../../src/client/index.ts'
import { shiftClock } from '../../test/support/clock.ts'

const PROGRESS = `{
  cronJobs(filter: { enabled: true }) { nodes { nextFireAt } }
  scheduler { openFires }
  workflowRuns(filter: { status: [PENDING, RUNNING] }, first: 1) { nodes { id } }
}`

interface Progress {
  cronJobs: { nodes: { nextFireAt: string | null }[] }
  scheduler: { openFires: number }
  workflowRuns: { nodes: unknown[] }
}

/** Moves the server's clock, which keeps running from wherever it is put. */
export function timeMachine({ services, engine }: App, admin: Client, signal: AbortSignal) {
  let offset = 0

  async function setOffset(ms: number) {
    await shiftClock(services.db, ms - offset)
    offset = ms
    await engine.membership.beat()
    engine.wake()
  }

  async function isDone(time: number) {
    const { cronJobs, scheduler, workflowRuns } = await admin.request<Progress>(PROGRESS)
    const due = cronJobs.nodes.some(({ nextFireAt }) => nextFireAt && Date.parse(nextFireAt) <= time)
    return !due && scheduler.openFires === 0 && workflowRuns.nodes.length === 0
  }

  return {
    /** Goes to `time`, does `onArrival`, and waits until all that was due by then has ended. */
    async visit(time: number, onArrival?: () => unknown) {
      await setOffset(time - Date.now())
      await onArrival?.()
      do await sleep(15, null, { signal })
      while (!(await isDone(time)))
    },
    returnToPresent: () => setOffset(0),
  }
}

export type TimeMachine = ReturnType<typeof timeMachine>
