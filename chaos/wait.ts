import { setTimeout as sleep } from 'node:timers/promises'

export { sleep }

/** Far more than anything takes on a crowded machine. */
export const PATIENCE_MS = 280_000

type Condition = () => unknown

/** Whether `condition` came true within `ms`. */
export async function within(ms: number, condition: Condition, everyMs = 25): Promise<boolean> {
  const deadline = performance.now() + ms
  while (!(await condition())) {
    if (performance.now() > deadline) return false
    await sleep(everyMs)
  }
  return true
}

export async function waitFor(what: string, condition: Condition, everyMs?: number): Promise<void> {
  if (!(await within(PATIENCE_MS, condition, everyMs))) throw new Error(`Gave up waiting for ${what}`)
}
