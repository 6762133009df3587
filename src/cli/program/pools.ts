import type { Command } from 'commander'
import { durationSeconds } from '../duration.ts'
import type { Lazy } from './lazy.ts'
import { examples, invalid, wholeNumber } from './values.ts'

/** Starts a second, from such as `5`, `0.5`, `30/m` or `100/10m`. */
function rate(text: string): number {
  const [, count, span = '1s'] = /^\s*(\d*\.?\d+)\s*(?:\/\s*(\S.*))?$/.exec(text) ?? []
  const perSecond = Number(count) / (durationSeconds(/^\d/.test(span) ? span : `1${span}`) ?? Number.NaN)
  return perSecond > 0 && Number.isFinite(perSecond) ? perSecond : invalid('Write a rate such as 5, 0.5 or 30/m.')
}

export function definePoolCommands(pool: Command, lazy: Lazy): void {
  const handlers = () => import('../handlers/pool.ts')
  pool
    .command('list', { isDefault: true })
    .description('list the pools, with what runs and waits in each')
    .action(lazy(handlers, 'list'))
  pool
    .command('save <name>')
    .description('create it, or replace both of its limits')
    .option('--max-running <count>', 'how many may run at once', wholeNumber(1))
    .option('--max-per-second <rate>', 'how many may start a second; 30/m is 0.5', rate)
    .addHelpText(
      'after',
      examples('cronfire pool save database --max-running 2', 'cronfire edit backup --pool database'),
    )
    .action(lazy(handlers, 'save'))
  pool.command('delete <name>').description('delete one that nothing uses').action(lazy(handlers, 'remove'))
}
