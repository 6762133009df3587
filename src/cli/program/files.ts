import { type Command, Option } from 'commander'
import type { Lazy } from './lazy.ts'
import { choice, duration, examples, repeated } from './values.ts'

export function defineFileCommands(program: Command, lazy: Lazy): void {
  program.commandsGroup('Files:')

  program
    .command('import')
    .description('turn a crontab into paused jobs, or monitors')
    .argument('<file>', 'a crontab, or - for standard input')
    .option('--system', 'the file has a user column, as /etc/crontab has')
    .option('--no-system', 'it has none, though a command starts like the name of a user')
    .option('--user <user>', 'whose crontab it is, or whose lines of a --system file to take (default: yours)')
    .option('--agent <name>', 'the runner that gets the commands (default: "runner")')
    .option('-l, --label <label>', "the jobs' label (default: from the file's name and the runner's)")
    .option('--tz <zone>', "the zone of lines without CRON_TZ (default: this machine's)")
    .option(
      '--changed <what>',
      'for a line unlike its earlier job: replace that job, or add one',
      choice('REPLACE', 'ADD'),
    )
    .option('--monitor', 'leave the work with cron: make monitors, and print the crontab to install')
    .option('--grace <duration>', 'how long a monitored line may stay silent (default: 5m)', duration)
    .option('--dry-run', 'only read the file; needs no server')
    .addHelpText('after', examples('crontab -l | cronfire import -', 'cronfire import site.cron --system --dry-run'))
    .action(lazy(() => import('../handlers/import.ts'), 'importCrontab'))

  program
    .command('apply')
    .description('make jobs, workflows and more as a YAML or JSON file says')
    .argument('<file>', 'a jobs file, or - for standard input')
    .option('--dry-run', 'show the difference, and change nothing')
    .addOption(new Option('--validate', 'only check the file; needs no server').conflicts(['check', 'dryRun', 'prune']))
    .option('--check', 'fail if the server is not as the file says; needs no admin and no secrets')
    .option('--prune', 'cancel or delete what this file made and no longer lists')
    .option('-y, --yes', 'prune without asking')
    .addHelpText('after', examples('cronfire export > jobs.yaml', 'cronfire apply jobs.yaml --dry-run'))
    .action(lazy(() => import('../handlers/apply.ts'), 'apply'))

  program
    .command('export')
    .description('print the jobs, workflows and more as a file for apply')
    .option('-l, --label <label>', 'only those with this label', repeated)
    .action(lazy(() => import('../handlers/export.ts'), 'exportJobs'))
}
