import type { Context } from '../context.ts'
import { CliError } from '../errors.ts'
import { limitsInWords, type PoolLimits } from '../output/pools.ts'
import { table } from '../output/table.ts'
import { bold } from '../output/text.ts'

export async function list({ client, terminal }: Context) {
  const pools = await client.pools()
  terminal.report(pools, () =>
    pools.length === 0
      ? ['No pools yet. "cronfire pool save --help" says how to make one.']
      : table(
          pools,
          [
            { title: 'NAME', cell: ({ name }) => name, whenNarrow: 'cut' },
            { title: 'RUNNING', cell: ({ running }) => String(running) },
            { title: 'WAITING', cell: ({ waiting }) => String(waiting) },
            { title: 'LIMITS', cell: (pool) => limitsInWords(pool), whenNarrow: 'cut' },
          ],
          terminal.width,
        ),
  )
}

export async function save({ client, terminal }: Context, name: string, { maxRunning, maxPerSecond }: PoolLimits) {
  if (!maxRunning && !maxPerSecond) throw new CliError('Give it --max-running, --max-per-second or both.')
  const { pool } = await client.savePool({ name, maxRunning, maxPerSecond })
  terminal.report(pool, () => [
    ['Saved ', bold(pool?.name ?? name), `: ${limitsInWords({ maxRunning, maxPerSecond })}.`],
  ])
}

export async function remove({ client, terminal }: Context, name: string) {
  const { deletedId } = await client.deletePool({ name })
  terminal.report({ deletedId }, () => [['Deleted ', bold(name)]])
}
