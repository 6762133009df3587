import { type Command, Option } from 'commander'
import { defineCalendarCommands, withExceptOptions } from './calendars.ts'
import { dialectOption, withJobOptions } from './job-options.ts'
import type { Lazy } from './lazy.ts'
import { definePoolCommands } from './pools.ts'
import { choices, duration, examples, repeated, wholeNumber } from './values.ts'
import { defineWorkflowCommands } from './workflows.ts'

const JOB_STATUSES = ['ACTIVE', 'FIRING', 'PAUSED', 'COMPLETED', 'FAILED', 'EXPIRED', 'CANCELLED']

export function defineJobCommands(program: Command, lazy: Lazy): void {
  program.commandsGroup('Jobs:')

  program
    .command('list')
    .alias('ls')
    .description('list jobs, with last result and next fire')
    .argument('[search]', 'part of a name')
    .option('-l, --label <label>', 'only those with this label', repeated)
    .option('-s, --status <list>', JOB_STATUSES.join(', ').toLowerCase(), choices(...JOB_STATUSES))
    .option('--failing', 'only those whose latest runs failed')
    .option('--overdue', 'only those that should have fired by now')
    .option('-n, --limit <count>', 'the newest so many (a table stops at 100)', wholeNumber(1))
    .option('-a, --all', 'also cancelled jobs, and without a limit')
    .action(lazy(() => import('../handlers/list.ts'), 'list'))

  program
    .command('show <job>')
    .description('show a job, or a fire with its output')
    .action(lazy(() => import('../handlers/show.ts'), 'show'))

  withJobOptions(program.command('add <name>').description('create a job'))
    .option('--paused', 'create it paused')
    .addHelpText(
      'after',
      examples(
        "cronfire add backup --cron '30 2 * * *' --command '/opt/bin/backup --all'",
        'cronfire add sync --every 2h --webhook https://example.com/sync',
        "cronfire add tea --in 30m --message 'Tea is ready' --conversation kitchen",
      ),
    )
    .action(lazy(() => import('../handlers/add.ts'), 'add'))

  withJobOptions(program.command('edit <job>').description('change a job; it gets a new id and keeps its history'))
    .option('--name <name>', 'rename it')
    .option('--unset <option>', 'take an option back: max-runs, label:NAME, env:NAME, …', repeated)
    .addHelpText(
      'after',
      examples("cronfire edit backup --cron '0 3 * * *'", 'cronfire edit backup --env LEVEL=9 --unset timeout'),
    )
    .action(lazy(() => import('../handlers/edit.ts'), 'edit'))

  const byName = (name: 'pause' | 'resume', description: string) =>
    program
      .command(`${name} [job...]`)
      .description(description)
      .option('-l, --label <label>', 'every job with this label', repeated)
      .action(lazy(() => import('../handlers/pause.ts'), name))
  byName('pause', 'stop jobs from firing, by name or --label')
    .option('--until <time>', 'resume by itself at this time')
    .addOption(
      new Option('--for <duration>', 'resume by itself after this long').argParser(duration).conflicts('until'),
    )
    .option('--tz <zone>', "the zone of --until (default: this machine's)")
  byName('resume', 'let paused jobs fire again, by name or --label')

  program
    .command('skip <job>')
    .description("leave out a job's next occurrence")
    .option('--undo', 'take back the skips that have not passed')
    .action(lazy(() => import('../handlers/skip.ts'), 'skip'))

  program
    .command('duplicate <job>')
    .description('copy a job as a draft')
    .option('--name <name>', "the copy's name")
    .action(lazy(() => import('../handlers/duplicate.ts'), 'duplicate'))

  program
    .command('cancel <job>')
    .description('end a job for good; its history stays')
    .option('--reason <text>', 'why, for the record')
    .option('-y, --yes', 'do not ask')
    .action(lazy(() => import('../handlers/confirmed.ts'), 'cancel'))

  program
    .command('delete <job>')
    .description('remove an ended job with its history')
    .option('-y, --yes', 'do not ask')
    .action(lazy(() => import('../handlers/delete.ts'), 'deleteJob'))

  withExceptOptions(program.command('next <expression...>'))
    .description('preview a cron expression or a rule')
    .option('--tz <zone>', "its zone (default: this machine's)")
    .addOption(dialectOption())
    .option('-n, --count <count>', 'how many', wholeNumber(1, 1000), 5)
    .option('--from <time>', 'start here, not now')
    .addHelpText(
      'after',
      examples(
        "cronfire next '0 9 * * MON-FRI' --tz America/New_York",
        "cronfire next 'FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;BYHOUR=9'",
        "cronfire next '0 9 L * *' --except 'Days off' --shift previous-day",
      ),
    )
    .action(lazy(() => import('../handlers/next.ts'), 'next'))

  defineWorkflowCommands(program.command('workflow').description('list, show, save and delete workflows'), lazy)
  defineCalendarCommands(program.command('calendar').description('list, show, save and delete calendars'), lazy)
  definePoolCommands(program.command('pool').description('limit how many fires run at once, or start a second'), lazy)
}
