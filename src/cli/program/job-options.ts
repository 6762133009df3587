import { type Command, Option } from 'commander'
import type { Field, FieldType } from '../../spec/index.ts'
import { type Flag, policyFlags, targetDetailFlags, targetFlags } from '../flags/derived.ts'
import { withExceptOptions } from './calendars.ts'
import { choice, duration, json, repeated, wholeNumber } from './values.ts'

const SCHEDULES = ['cron', 'rule', 'every', 'in', 'at']
const NUMBER_WORDS: Record<number, string> = { 6: 'six', 7: 'seven', 8: 'eight', 9: 'nine' }

const asTyped = () => (text: string) => text

const PARSERS: Record<FieldType, (field: Field) => (text: string, earlier?: string[]) => unknown> = {
  text: asTyped,
  prose: asTyped,
  instant: asTyped,
  integer: ({ unit }) => (unit === 'seconds' ? duration : wholeNumber(0)),
  boolean: () => (text) => choice('YES', 'NO')(text) === 'YES',
  choice: (field) => choice(...Object.keys(field.choice?.values ?? {})),
  json: () => json,
  labels: () => repeated,
  secrets: () => repeated,
}

const optionOf = ({ usage, help, field }: Flag) =>
  new Option(usage, help).argParser<unknown>(PARSERS[field.type](field) as never)

function exclusive(flags: string, description: string, group: string[]): Option {
  const option = new Option(flags, description)
  return option.conflicts(group.filter((name) => name !== option.name()))
}

export const dialectOption = () =>
  new Option('--dialect <name>', 'standard, quartz or eventbridge, if the expression leaves it open').argParser(
    choice('STANDARD', 'QUARTZ', 'EVENTBRIDGE'),
  )

/** The options that `add` and `edit` share. */
export function withJobOptions(command: Command): Command {
  command
    .optionsGroup('When (one of the first five):')
    .addOption(exclusive('--cron <expression>', "such as '30 2 * * *' or @daily", SCHEDULES))
    .addOption(exclusive('--rule <rrule>', "such as 'FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;BYHOUR=9'", SCHEDULES))
    .addOption(exclusive('--every <duration>', 'such as 90s, 2h or 1d', SCHEDULES).argParser(duration))
    .addOption(exclusive('--in <duration>', 'once, after this long', SCHEDULES).argParser(duration))
    .addOption(exclusive('--at <time>', "once: now, 17:30, '2030-01-31 09:00' or ISO 8601", SCHEDULES))
    .option('--tz <zone>', "the zone of the schedule and of times (a new job's default: this machine's)")
    .addOption(dialectOption())
    .option('--start <time>', 'not before this time')
    .option('--end <time>', 'not after this time')
  withExceptOptions(command)

  const choosers = targetFlags.map(({ chooser }) => chooser)
  command.optionsGroup(`What (one of the first ${NUMBER_WORDS[choosers.length] ?? choosers.length}):`)
  for (const flag of choosers) {
    command.addOption(optionOf(flag).conflicts(choosers.filter((other) => other !== flag).map(({ key }) => key)))
  }
  for (const flag of targetDetailFlags) command.addOption(optionOf(flag))
  command.option('--templates', 'fill in {{ references }}, such as {{ fire.date }}')

  command.optionsGroup('Policy:')
  for (const flag of policyFlags) command.addOption(optionOf(flag))
  return command
    .option('--policy <field=number>', 'any other field, such as maxAttempts=1', repeated)
    .option('--max-runs <count>', 'complete after this many runs', wholeNumber(1))
    .option('--expires <time>', 'start nothing after this time')
    .optionsGroup('Options:')
    .option('--description <text>', 'what it is for')
    .option('--key <key>', 'a unique key, so that adding it again adds nothing')
    .option('-l, --label <label>', 'add a label', repeated)
    .option('--dry-run', 'check it, and change nothing')
}
