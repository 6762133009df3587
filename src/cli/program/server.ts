import type { Command } from 'commander'
import { spec } from '../../client/definition.ts'
import type { Lazy } from './lazy.ts'
import { choice, choices, duration, examples, repeated, wholeNumber } from './values.ts'

const TARGET_KINDS = spec.targets.filter(({ adminsOnly }) => !adminsOnly).map(({ kind }) => kind)

export function defineServerCommands(program: Command, lazy: Lazy, argv: string[]): void {
  program.commandsGroup('Service:')

  /** For a command that reads its own flags. */
  const handOver = (name: string, description: string, run: (argv: string[]) => Promise<unknown>) =>
    program
      .command(name)
      .description(description)
      .helpOption(false)
      .addHelpText('after', `\nFor its own options: cronfire ${name} --help`)
      .allowUnknownOption()
      .allowExcessArguments()
      .action(async () => void (await run(argv.toSpliced(argv.indexOf(name), 1))))

  handOver('serve', 'run the server', async (flags) => (await import('../serve.ts')).serve(flags))
  const backups = () => import('../backup.ts')
  handOver('backup', 'write everything to one file', async (flags) => (await backups()).backup(flags))
  handOver('restore', 'fill an empty database from a backup', async (flags) => (await backups()).restore(flags))

  program
    .command('runner')
    .description("run the jobs' shell commands on this machine")
    .option('--concurrency <count>', 'how many at once', wholeNumber(1))
    .option('-l, --label <label>', 'only those of jobs with this label', repeated)
    .option('--grace <duration>', 'how long a stopping runner waits for its commands', duration)
    .option('--state-dir <path>', 'where it keeps them for the next runner')
    .addHelpText('after', "\nBeside a local server it needs no set-up. Elsewhere CRONFIRE_TOKEN is an agent's.")
    .action(lazy(() => import('../handlers/runner.ts'), 'runner'))

  program
    .command('mcp')
    .description('offer the jobs to an AI agent, over stdio')
    .addHelpText('after', "\nCRONFIRE_TOKEN must be an agent's: cronfire token create NAME --role agent")
    .action(lazy(() => import('../handlers/mcp.ts'), 'mcp'))

  const schedulerCommands = () => import('../handlers/scheduler.ts')
  const scheduler = program.command('scheduler').description('suspend or resume all firing')
  scheduler.command('suspend').description('fire nothing, on any node').action(lazy(schedulerCommands, 'suspend'))
  scheduler.command('resume').description('fire again').action(lazy(schedulerCommands, 'resume'))

  defineTokenCommands(program.command('token').description('list, create, rotate and revoke tokens'), lazy)
}

function defineTokenCommands(token: Command, lazy: Lazy): void {
  const tokens = () => import('../handlers/token.ts')
  const role = [
    '--role <role>',
    'admin, editor, viewer or agent',
    choice('ADMIN', 'EDITOR', 'VIEWER', 'AGENT'),
  ] as const
  const withLimits = (command: Command) =>
    command
      .option('--max-live-jobs <count>', "an agent's quota of jobs", wholeNumber(0))
      .option('--max-fires-per-hour <count>', "an agent's quota of fires", wholeNumber(0))
      .option(
        '--allow <list>',
        `what an agent may target: ${TARGET_KINDS.join(', ').toLowerCase()}`,
        choices(...TARGET_KINDS),
      )
      .option('--shared', 'let every tenant target this agent')

  token
    .command('list')
    .alias('ls')
    .description('list who has a token')
    .option('-a, --all', 'also revoked ones')
    .action(lazy(tokens, 'list'))

  withLimits(
    token
      .command('create <name>')
      .description('make a token, and print it once')
      .requiredOption(...role),
  )
    .addHelpText('after', examples('CRONFIRE_TOKEN=$(cronfire token create assistant --role agent)'))
    .action(lazy(tokens, 'create'))

  withLimits(
    token
      .command('edit <name>')
      .description('change a role or a quota')
      .option(...role),
  )
    .option('--no-shared', 'take that back')
    .action(lazy(tokens, 'edit'))

  token.command('rotate <name>').description('replace a token; jobs are not affected').action(lazy(tokens, 'rotate'))

  token
    .command('revoke <name>')
    .description('end an access for good')
    .option('-y, --yes', 'do not ask')
    .action(lazy(tokens, 'revoke'))
}
