import { HOUR } from '../domain/time.ts'
import type { Services } from '../services.ts'
import { forgetFutureSigns } from '../store/agent-fires.ts'
import { Loop } from './loop.ts'

/** Repairs what a jump back of the clock leaves ahead of it. Only one beat sees the jump, so this tries until it is done. */
export function setbackRepairs({ db, log }: Services): { loop: Loop; notice(): void } {
  let [noticed, repaired] = [0, 0]
  const loop = new Loop('setback', log, async () => {
    const owed = noticed
    if (owed > repaired) await db.transaction(forgetFutureSigns)
    repaired = owed
    return HOUR
  })
  return {
    loop,
    notice() {
      noticed++
      loop.wake()
    },
  }
}
