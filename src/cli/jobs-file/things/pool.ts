import { CliError } from '../../errors.ts'
import type { SavePoolInput } from '../../generated/graphql.ts'
import { inAnyCase, type SpecOf, type ThingKind } from './kind.ts'

const FIELDS = ['name', 'maxRunning', 'maxPerSecond'] as const

export const pools: ThingKind<SpecOf<'pools'>, SavePoolInput> = {
  section: 'pools',
  kind: 'POOL',
  keyOf: inAnyCase,
  async read(client, name) {
    const pool = await client.pool({ name })
    if (!pool) throw new CliError(`No pool is named "${name}".`)
    return { name: pool.name, maxRunning: pool.maxRunning ?? undefined, maxPerSecond: pool.maxPerSecond ?? undefined }
  },
  toInput: (spec) => spec,
  // The file's schema has applied all the rules that a pool has.
  compare: async (input, stored) => FIELDS.filter((field) => String(input[field]) !== String(stored?.[field])),
  save: async (client, input) => (await client.savePool(input)).pool?.id,
  remove: (client, { name }) => client.deletePool({ name }),
}
