import type { Command } from 'commander'
import type { Lazy } from './lazy.ts'
import { choice, examples, invalid, repeated } from './values.ts'

const WEEKDAYS = ['MONDAY', 'TUESDAY', 'WEDNESDAY', 'THURSDAY', 'FRIDAY', 'SATURDAY', 'SUNDAY']

/** Several, separated by commas or in repeats of the option. */
const several =
  (read: (text: string) => string) =>
  (text: string, earlier: string[] = []): string[] => [
    ...earlier,
    ...text.split(',').flatMap((item) => (item.trim() ? read(item.trim()) : [])),
  ]

const weekday = (text: string): string =>
  WEEKDAYS.find((day) => text.length > 1 && day.startsWith(text.toUpperCase())) ??
  invalid('Write days of the week, such as sat,sun.')

/** The options that `add`, `edit` and `next` share. */
export const withExceptOptions = (command: Command): Command =>
  command
    .option('--except <calendar>', 'not at the times that this calendar blocks', repeated)
    .option('--except-period <from..until>', 'not from this time up to that one', repeated)
    .option(
      '--shift <way>',
      'move what is blocked: previous-day or next-day',
      choice('NONE', 'PREVIOUS_DAY', 'NEXT_DAY'),
    )

export function defineCalendarCommands(calendar: Command, lazy: Lazy): void {
  const handlers = () => import('../handlers/calendar.ts')
  calendar.command('list', { isDefault: true }).description('list the calendars').action(lazy(handlers, 'list'))
  calendar.command('show <name>').description('show what it blocks in the coming year').action(lazy(handlers, 'show'))
  calendar
    .command('save <name>')
    .description('create it, or replace all that it blocks')
    .option('--weekdays <days>', 'such as sat,sun', several(weekday))
    .option('--holidays <regions>', 'public holidays, such as US or DE-BY', several(String))
    .option('--dates <dates>', 'such as 2030-12-24,2030-12-31', several(String))
    .option('--period <from..until>', 'from this time up to that one', repeated)
    .option('--tz <zone>', "the zone of those times (default: this machine's)")
    .option('--ics <file>', 'the events of an .ics file, or - for standard input')
    .option('--empty', 'block nothing')
    .addHelpText(
      'after',
      examples(
        "cronfire calendar save 'Days off' --weekdays sat,sun --holidays DE-BY",
        "cronfire add payroll --cron '0 9 L * *' --except 'Days off' --shift previous-day --command ./pay",
      ),
    )
    .action(lazy(handlers, 'save'))
  calendar.command('delete <name>').description('delete one that no job uses').action(lazy(handlers, 'remove'))
  calendar.command('regions [search]').description('list the codes for --holidays').action(lazy(handlers, 'regions'))
}
