import { setTimeout } from 'node:timers/promises'

const FIRST_DELAY_MS = 200
const LONGEST_DELAY_MS = 5000
const LONGEST_TIMER_MS = 2 ** 31 - 1

/** The wait after `failures` earlier failures; jittered, so that clients do not all return at once. */
export function backoffMs(failures: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** failures, LONGEST_DELAY_MS) * (0.5 + Math.random() / 2)
}

/** Waits, but no longer than until the signal aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  for (let left = ms; left > 0 && !signal?.aborted; left -= LONGEST_TIMER_MS) {
    await setTimeout(Math.min(left, LONGEST_TIMER_MS), undefined, { signal }).catch(() => {})
  }
}
