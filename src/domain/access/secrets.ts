import type { Cluster } from '../model.ts'
import { DAY } from '../time.ts'

type Signer = Pick<Cluster, 'signingSecret' | 'previousSecret' | 'secretRotatedAt'>

/** The secrets to sign with: the current one, and for a day after a rotation the one before it. */
export function secretsOf({ signingSecret, previousSecret, secretRotatedAt }: Signer, now: Date): string[] {
  const overlaps = previousSecret && secretRotatedAt && +now - +secretRotatedAt < DAY
  return overlaps ? [signingSecret, previousSecret] : [signingSecret]
}
