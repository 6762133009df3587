import { createHash } from 'node:crypto'

/** Repeatable choices: the same seed gives the same sequence. */
export class Random {
  #drawn = 0

  constructor(private readonly seed: string) {}

  /** A sequence of its own, which draws from this one never disturb. */
  fork(name: string | number): Random {
    return new Random(`${this.seed}/${name}`)
  }

  between(least: number, most: number): number {
    const draw = createHash('sha256')
      .update(`${this.seed}#${this.#drawn++}`)
      .digest()
      .readUInt32BE()
    return least + (draw % (most - least + 1))
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)] as T
  }

  shuffle<T>(items: readonly T[]): T[] {
    const keyed = items.map((item) => ({ item, key: this.between(0, 2 ** 30) }))
    return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item)
  }
}
