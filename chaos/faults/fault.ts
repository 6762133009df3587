import type { Random } from '../random.ts'

/** One blow, with its random choices made. */
export interface Strike {
  /** What it needs to itself. Strikes on different parts overlap. */
  part: string
  /** Does the harm and undoes it. False if it hit nothing, in which case it does not count. */
  land(): Promise<boolean>
}

export interface Fault {
  name: string
  /** Its share of a long run. */
  weight: number
  aim(random: Random): Strike
}

/** How long a fault waits for something to hit. */
export const AIM_MS = 15_000
