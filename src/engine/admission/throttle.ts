import type { Attempt } from '../../domain/task/attempt.ts'
import { MINUTE, SECOND } from '../../domain/time.ts'

/** A receiver that has failed so many tries in a row is taken for dead. */
export const DEAD_AFTER = 64
export const PROBE_EVERY_MS = SECOND
export const MAX_PAUSE_MS = MINUTE
/** After a pause the rate starts just below what was taken, has doubled after this long, and soon has no bound. */
const DOUBLES_IN_MS = 10 * SECOND
const FORGOTTEN_AFTER_MS = 30 * SECOND
/** Failures further apart than this are no flood. */
const STREAK_GAP_MS = 2 * SECOND
/** Timers fire late, so a start may make up for this much lost time. */
const SLACK_MS = 20

/** How fast one receiver may be sent to, going by its replies. Times are in milliseconds. */
export class Throttle {
  /** The receiver's last refusal. */
  error = ''
  failures = 0
  #failedAt = -Infinity
  #pausedUntil = -Infinity
  #baseRate = 1
  #nextStartAt = -Infinity
  #probedAt = -Infinity
  /** The requests taken since `#countedFrom`, and in the second before that. */
  #taken = 0
  #takenBefore = 0
  #countedFrom = -Infinity

  isSlowing(now: number): boolean {
    return this.#isDead(now) || this.isPaced(now)
  }

  isPaced(now: number): boolean {
    return now < this.#pausedUntil + FORGOTTEN_AFTER_MS
  }

  /** Whether it knows nothing worth keeping. */
  isBlank(now: number): boolean {
    return !this.isSlowing(now) && now - this.#failedAt > STREAK_GAP_MS
  }

  /** How long the next start must wait. */
  waitMs(now: number): number {
    if (!this.isSlowing(now)) return 0
    // Only a clock that has jumped back leaves a longer wait.
    if (this.#nextStartAt > now + MAX_PAUSE_MS) this.#nextStartAt = this.#pausedUntil = this.#failedAt = now
    return Math.max(0, this.#nextStartAt - now)
  }

  /** Whether a try may go out of turn, to see if a receiver that is being slowed is back. */
  allowsProbe(now: number): boolean {
    return this.isSlowing(now) && Math.abs(now - this.#probedAt) >= PROBE_EVERY_MS
  }

  noteProbe(now: number): void {
    this.#probedAt = now
  }

  /** Ends a pause early. The rate then rises as after any other. */
  endPause(now: number): void {
    if (now < this.#pausedUntil) this.#nextStartAt = this.#pausedUntil = now
  }

  noteStart(now: number): void {
    // Only a probe starts during a pause, and it leaves the pause as it is.
    if (now < this.#pausedUntil) return
    if (this.#isDead(now)) this.#nextStartAt = now + PROBE_EVERY_MS
    else if (this.isPaced(now)) {
      const rate = this.#baseRate * 2 ** (((now - this.#pausedUntil) / DOUBLES_IN_MS) ** 3)
      this.#nextStartAt = Math.max(this.#nextStartAt, now - SLACK_MS) + SECOND / rate
    }
  }

  /** The receiver dealt with a request, however that ended. */
  noteTaken(now: number): void {
    if (this.#isDead(now)) this.#nextStartAt = this.#pausedUntil
    this.failures = 0
    this.#count(now)
    this.#taken++
  }

  noteFailure({ error }: Extract<Attempt, { kind: 'retry' }>, now: number): void {
    if (this.isBlank(now)) this.failures = 0
    this.error = error
    this.#failedAt = now
    if (++this.failures === DEAD_AFTER) this.#nextStartAt = Math.max(this.#nextStartAt, now + PROBE_EVERY_MS)
  }

  /** Stops for `ms`, and then goes on at the rate that the receiver took in its last second. */
  pause(ms: number, error: string, now: number): void {
    this.#count(now)
    const share = 1 - (now - this.#countedFrom) / SECOND
    const rate = Math.max(1, 0.9 * (this.#taken + share * this.#takenBefore))
    // The replies to requests that were already under way complete the count.
    this.#baseRate = now < this.#pausedUntil ? Math.max(this.#baseRate, rate) : rate
    this.error = error
    this.#pausedUntil = Math.max(this.#pausedUntil, now + Math.min(ms, MAX_PAUSE_MS))
    this.#nextStartAt = this.#pausedUntil
  }

  #isDead(now: number): boolean {
    return this.failures >= DEAD_AFTER && now - this.#failedAt < FORGOTTEN_AFTER_MS
  }

  #count(now: number): void {
    const age = now - this.#countedFrom
    if (age >= 0 && age < SECOND) return
    const isNext = age >= 0 && age < 2 * SECOND
    this.#takenBefore = isNext ? this.#taken : 0
    this.#countedFrom = isNext ? this.#countedFrom + SECOND : now
    this.#taken = 0
  }
}
