import type { Random } from '../random.ts'
import { sleep } from '../wait.ts'
import type { Fault } from './fault.ts'

const MAX_AT_ONCE = 4
const MAX_TRIES = 5

/** Each kind once, so that a short run has them all; then by weight. */
export function drawFaults(kinds: Fault[], count: number, random: Random): Fault[] {
  const deck = kinds.flatMap((kind) => Array<Fault>(kind.weight).fill(kind))
  const drawn = random.shuffle(kinds)
  while (drawn.length < count) drawn.push(...random.shuffle(deck))
  return drawn.slice(0, count)
}

export interface Pace {
  /** The mean time from one fault to the next. */
  gapMs: number
  /** After this many faults all of them heal, and the load has a calm spell. */
  stormLength: number
  calmMs: number
  /** How long a part is left alone after a fault. */
  restMs: number
}

/** Inflicts the faults in order. They overlap, except that those on one part take turns. */
export async function inflict(
  faults: Fault[],
  pace: Pace,
  random: Random,
  onStrike: (fault: Fault, part: string, startedAt: Date, landed: boolean) => void,
): Promise<void> {
  const turns = new Map<string, Promise<void>>()
  const running = new Set<Promise<void>>()

  for (const [index, fault] of faults.entries()) {
    if (index % pace.stormLength === 0) {
      await Promise.all(running)
      await sleep(pace.calmMs)
    }
    await sleep(random.between(0, 2 * pace.gapMs))
    while (running.size >= MAX_AT_ONCE) await Promise.race(running)

    const { part, land } = fault.aim(random.fork(index))
    const strike = async () => {
      for (let tries = 0, landed = false; !landed; tries++) {
        if (tries === MAX_TRIES) throw new Error(`"${fault.name}" hit nothing in ${MAX_TRIES} tries`)
        const startedAt = new Date()
        landed = await land()
        onStrike(fault, part, startedAt, landed)
        await sleep(pace.restMs)
      }
    }
    const turn = (turns.get(part) ?? Promise.resolve()).then(strike)
    turns.set(part, turn)
    running.add(turn)
    // One that failed stays, for the next wait to throw.
    turn.then(() => running.delete(turn)).catch(() => {})
  }
  await Promise.all(running)
  await sleep(pace.calmMs)
}
