import { backoffMs, pause } from '../backoff.ts'
import { isTransient, messageOf } from '../errors.ts'

/** Repeats a call through an outage, and warns once. After `giveUp` aborts, a failure is final. */
export async function throughOutage<T>(
  call: () => Promise<T>,
  giveUp: AbortSignal,
  warn: (error: Error) => void,
): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await call()
    } catch (error) {
      if (!isTransient(error) || giveUp.aborted) throw error
      if (failures === 0) warn(new Error(`${messageOf(error)} (trying again)`, { cause: error }))
      await pause(backoffMs(failures), giveUp)
      if (giveUp.aborted) throw error
    }
  }
}
