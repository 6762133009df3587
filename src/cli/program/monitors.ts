import { isDeepStrictEqual } from 'node:util'
import type { Command } from 'commander'
import type { Lazy } from './lazy.ts'
import { examples } from './values.ts'

export function defineMonitorCommands(program: Command, lazy: Lazy, argv: string[]): void {
  program.commandsGroup('Monitors:')

  program
    .command('wrap')
    .description('run a command, and report it to a monitor')
    .usage('JOB -- COMMAND...')
    .argument('<job>', 'a monitor, or its ping URL, which needs no token')
    .argument('<command...>', 'the program and its arguments')
    .addHelpText('after', examples('cronfire wrap backup -- ./backup.sh --full'))
    .hook('preAction', (wrap) => {
      // Otherwise a word such as --json has been taken for ours, and another command would run.
      const command = wrap.args.slice(1)
      if (!isDeepStrictEqual(command, argv.slice(-command.length))) wrap.error('error: put -- before the command')
    })
    .action(lazy(() => import('../handlers/wrap.ts'), 'wrap'))

  program
    .command('ping-url <job>')
    .description("print a monitor's secret URL")
    .option('--rotate', 'make a new one; the old one stops working at once')
    .action(lazy(() => import('../handlers/monitor.ts'), 'pingUrl'))
}
