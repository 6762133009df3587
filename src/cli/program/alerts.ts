import { type Command, Option } from 'commander'
import type { Lazy } from './lazy.ts'
import { choice, choices, duration, examples, repeated, wholeNumber } from './values.ts'

const KINDS = ['LOSS', 'OVERRUN', 'AUTO_PAUSE', 'RECOVERY', 'SKIP']

function defineChannelCommands(channel: Command, lazy: Lazy): void {
  const handlers = () => import('../handlers/channel.ts')
  channel.command('list', { isDefault: true }).description('list the channels').action(lazy(handlers, 'list'))
  channel
    .command('save <name>')
    .description('create it, or change what is given')
    .option('--to <where>', 'a URL, or mail addresses separated by commas', repeated)
    .option('--format <format>', 'json, slack, email or pagerduty', choice('JSON', 'SLACK', 'EMAIL', 'PAGERDUTY'))
    .option('--secret <key>', "PagerDuty's integration key, or - for standard input")
    .option('-l, --label <label>', 'only jobs with this label', repeated)
    .addOption(new Option('--all-jobs', 'whatever their labels').conflicts('label'))
    .option('--kinds <list>', `only ${KINDS.join(', ').toLowerCase()}`, choices(...KINDS))
    .addOption(new Option('--usual-kinds', 'all, but no skips for people').conflicts('kinds'))
    .addHelpText(
      'after',
      examples(
        'cronfire channel save ops --to https://hooks.slack.com/services/T0/B0/SECRET',
        'cronfire channel save finance --to finance@example.com --label money',
        'cronfire channel save on-call --format pagerduty --secret - < key',
      ),
    )
    .action(lazy(handlers, 'save'))
  channel.command('test <name>').description('send it a test; exit 1 if that fails').action(lazy(handlers, 'test'))
  channel.command('delete <name>').description('delete it').action(lazy(handlers, 'remove'))
}

export function defineAlertCommands(program: Command, lazy: Lazy): void {
  const handlers = () => import('../handlers/incidents.ts')
  const LABEL = ['-l, --label <label>', 'the jobs with this label'] as const
  program.commandsGroup('Alerts:')

  program
    .command('incidents [job]')
    .description('list the open incidents, and what is muted')
    .option('--all', 'also those that have ended')
    .option('-n, --limit <count>', 'the newest so many', wholeNumber(1), 100)
    .action(lazy(handlers, 'list'))
  program
    .command('ack <job>')
    .description("acknowledge a job's incident, which ends its reminders")
    .action(lazy(handlers, 'acknowledge'))
  program
    .command('mute [job]')
    .description('tell people nothing of a job or --label for a time')
    .option(...LABEL)
    .option('--until <time>', 'until this time')
    .addOption(new Option('--for <duration>', 'for this long').argParser(duration).conflicts('until'))
    .option('--tz <zone>', "the zone of --until (default: this machine's)")
    .option('--reason <text>', 'why, for your colleagues')
    .action(lazy(handlers, 'mute'))
  program
    .command('unmute [job]')
    .description('end the mute of a job or --label')
    .option(...LABEL)
    .action(lazy(handlers, 'unmute'))

  defineChannelCommands(program.command('channel').description('list, save, test and delete channels'), lazy)
}
