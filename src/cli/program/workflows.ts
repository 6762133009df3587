import type { Command } from 'commander'
import type { Lazy } from './lazy.ts'
import { examples } from './values.ts'

export function defineWorkflowCommands(workflow: Command, lazy: Lazy): void {
  const handlers = () => import('../handlers/workflow.ts')
  workflow.command('list', { isDefault: true }).description('list the workflows').action(lazy(handlers, 'list'))
  workflow
    .command('show <name>')
    .description('show its steps')
    .option('--yaml', 'print it as a file for save')
    .action(lazy(handlers, 'show'))
  workflow
    .command('save')
    .description('create it, or replace its steps')
    .argument('<file>', 'its name and steps, written as in a jobs file; - for standard input')
    .option('--dry-run', 'show the difference, and change nothing')
    .addHelpText(
      'after',
      examples(
        'cronfire workflow show etl --yaml > etl.yaml',
        'cronfire workflow save etl.yaml',
        "cronfire add nightly --cron '0 2 * * *' --workflow etl",
      ),
    )
    .action(lazy(handlers, 'save'))
  workflow.command('delete <name>').description('delete one that no job starts').action(lazy(handlers, 'remove'))
}
