import { Command, CommanderError } from 'commander'
import type { GlobalOptions } from './context.ts'
import { EXIT } from './errors.ts'
import { maskUrls } from './output/mask.ts'
import { type Io, Terminal } from './output/terminal.ts'
import { printable } from './output/text.ts'
import { defineAlertCommands } from './program/alerts.ts'
import { defineFileCommands } from './program/files.ts'
import { defineFireCommands } from './program/fires.ts'
import { defineJobCommands } from './program/jobs.ts'
import type { Lazy } from './program/lazy.ts'
import { defineMonitorCommands } from './program/monitors.ts'
import { defineServerCommands } from './program/server.ts'
import { defineTenantCommands } from './program/tenants.ts'
import { version } from './version.ts'

const AFTER_HELP = `
A JOB is named by its name, key or id. Beside a local server no set-up is
needed; elsewhere set CRONFIRE_URL and CRONFIRE_TOKEN.

Start with:
  cronfire serve --runner
  cronfire add hello --every 1m --command 'echo hello'
  cronfire watch`

/** Runs one command line and returns its exit code. A command's code is loaded only once it is chosen. */
export async function runCli(argv: string[], io: Io): Promise<number> {
  let exitCode: number = EXIT.ok
  const program = new Command('cronfire')
    .description('A durable cron service: schedule jobs, and see what became of every run.')
    .option('--json', 'print JSON')
    .option('--url <url>', 'the server (or CRONFIRE_URL)')
    .option('--data-dir <dir>', "a local server's data directory (or CRONFIRE_DATA_DIR)")
    .option('--tenant <key>', 'act inside this tenant (or CRONFIRE_TENANT)')
    .version(version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'show help')
    .addHelpText('after', AFTER_HELP)
    .configureHelp({ showGlobalOptions: true, subcommandTerm })
    .configureOutput({
      writeOut: (text) => io.stdout.write(text),
      writeErr: (text) => io.stderr.write(text),
      outputError: (text, write) => write(maskUrls(text).split('\n').map(printable).join('\n')),
    })
    .showHelpAfterError('(add --help for usage)')
    .exitOverride()
  const terminal = () => new Terminal(io, program.opts<GlobalOptions>().json)

  const lazy: Lazy =
    (load, name) =>
    async (...args) => {
      const [handler, { createContext }] = await Promise.all([
        load().then((module) => module[name]),
        import('./context.ts'),
      ])
      const result = await handler(createContext(io, terminal(), program.opts()), ...(args as never[]))
      if (typeof result === 'number') exitCode = result
    }
  defineJobCommands(program, lazy)
  defineFireCommands(program, lazy)
  defineMonitorCommands(program, lazy, argv)
  defineAlertCommands(program, lazy)
  defineFileCommands(program, lazy)
  defineServerCommands(program, lazy, argv)
  defineTenantCommands(program, lazy)
  program.helpCommand('help [command]', 'show the help of a command')

  try {
    await program.parseAsync(argv.length > 0 ? argv : ['--help'], { from: 'user' })
    return exitCode
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode
    const { reportFailure } = await import('./output/failure.ts')
    return reportFailure(terminal(), error)
  }
}

/** Without the `[options]` that nearly every command has, so that the descriptions fit on one line. */
function subcommandTerm(command: Command): string {
  const names = [command.name(), ...command.aliases()].join('|')
  const args = command.registeredArguments.map((arg) => {
    const name = arg.name().toUpperCase()
    return arg.required ? name : `[${name}]`
  })
  return [names, ...args].join(' ')
}
