import { setTimeout as sleep } from 'node:timers/promises'

export const roundUp = (time: number, stepMs: number) => Math.ceil(time / stepMs) * stepMs

/** The next whole second other than second 0, at which pg-boss would wait for its slow pass. */
export function secondFrom(time: number) {
  const second = roundUp(time, 1000)
  return second % 60_000 === 0 ? second + 1000 : second
}

export async function sleepUntil(time: number) {
  // A timer can fire a millisecond before the wall clock agrees.
  while (Date.now() < time) await sleep(time - Date.now())
}

const STALL_MS = 60_000

/**
 * Polls until `count` reaches `expected`, and returns when the look that saw it began.
 * It spends at most a quarter of its time looking, so as not to slow what it watches.
 */
export async function untilCount(what: string, expected: number, count: () => Promise<number>, everyMs = 10) {
  let progress = { seen: 0, at: Date.now() }
  for (;;) {
    const at = Date.now()
    const seen = await count()
    if (seen === expected) return at
    if (seen > progress.seen) progress = { seen, at }
    if (seen > expected || at - progress.at > STALL_MS) throw new Error(`${seen} ${what}, where ${expected} were due`)
    await sleep(Math.max(everyMs, 3 * (Date.now() - at)))
  }
}
