import { PATIENCE_MS, sleep, within } from '../wait.ts'
import type { Api } from './api.ts'

/**
 * Work is stuck once nothing has ended for this long. A backlog that shrinks, however slowly, is not. On a crowded
 * machine, one run that others queue behind can take over a minute.
 */
export const STANDSTILL_MS = PATIENCE_MS

/** The ids of the oldest fires and runs that were due by `until` and are still open. */
async function openWork(api: Api, until: number): Promise<string[]> {
  type Page = { nodes: { id: string; fire?: { scheduledFor: string } }[] }
  const { fires, workflowRuns } = await api.query<{ fires: Page; workflowRuns: Page }>(
    `query($until: DateTime) {
      fires(last: 100, filter: { status: [PENDING, RUNNING], until: $until }) { nodes { id } }
      workflowRuns(last: 100, filter: { status: [PENDING, RUNNING] }) { nodes { id fire { scheduledFor } } } }`,
    { until: new Date(until).toISOString() },
  )
  const runs = workflowRuns.nodes.filter(({ fire }) => Date.parse(fire?.scheduledFor ?? '') < until)
  return [...fires.nodes, ...runs].map(({ id }) => id)
}

/** Waits for the work due by `until` to end, and returns what is stuck, apart from what is `known` to be. */
export async function awaitEndings(api: Api, until: number, known: string[] = []): Promise<string[]> {
  let [open, changedAt] = [[] as string[], performance.now()]
  while (performance.now() - changedAt < STANDSTILL_MS) {
    const before = open
    open = (await openWork(api, until)).filter((id) => !known.includes(id))
    if (open.length === 0) break
    if (open.join() !== before.join()) changedAt = performance.now()
    await sleep(250)
  }
  return open
}

/** Waits for the scheduler to pass `until` on each job. The audit finds the occurrences of one that it never does. */
export async function awaitServed(api: Api, jobIds: string[], until: number): Promise<void> {
  const isServed = async (id: string) => {
    const query = 'query($id: ID!) { cronJob(id: $id) { nextFireAt } }'
    const { cronJob } = await api.query<{ cronJob: { nextFireAt: string } }>(query, { id })
    return Date.parse(cronJob.nextFireAt) > until
  }
  for (const id of jobIds) if (!(await within(STANDSTILL_MS, () => isServed(id), 100))) return
}

/** Waits for as long as a backfill moves on. The audit finds one that has come to a standstill. */
export async function awaitBackfill(api: Api, id: string): Promise<void> {
  type Progress = { remaining: number; running: number; finishedAt: string | null }
  // Answers are counted, not time, as the backfill cannot move while no node is up.
  for (let [last, unchanged] = ['', 0]; unchanged < STANDSTILL_MS / 250; await sleep(250)) {
    const query = 'query($id: ID!) { backfill(id: $id) { remaining running finishedAt } }'
    const { backfill } = await api.query<{ backfill: Progress }>(query, { id })
    if (backfill.finishedAt) return
    unchanged = JSON.stringify(backfill) === last ? unchanged + 1 : 0
    last = JSON.stringify(backfill)
  }
}
