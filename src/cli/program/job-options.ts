import { type Command, Option } from 'commander'
import { choice, duration, json, repeated, wholeNumber } from './values.ts'

const SCHEDULES = ['cron', 'every', 'in', 'at']
const TARGETS = ['command', 'webhook', 'message', 'prompt', 'action', 'workflow']

function exclusive(flags: string, description: string, group: string[]): Option {
  const option = new Option(flags, description)
  return option.conflicts(group.filter((name) => name !== option.name()))
}

/** The options that `add` and `edit` share. */
export function withJobOptions(command: Command): Command {
  return command
    .optionsGroup('When (one of the first four):')
    .addOption(exclusive('--cron <expression>', "such as '30 2 * * *' or @daily", SCHEDULES))
    .addOption(exclusive('--every <duration>', 'such as 90s, 2h or 1d', SCHEDULES).argParser(duration))
    .addOption(exclusive('--in <duration>', 'once, after this long', SCHEDULES).argParser(duration))
    .addOption(exclusive('--at <time>', "once: now, 17:30, '2030-01-31 09:00' or ISO 8601", SCHEDULES))
    .option('--tz <zone>', "the zone of --cron and of times (a new job's default: this machine's)")
    .option('--start <time>', 'not before this time')
    .option('--end <time>', 'not after this time')
    .optionsGroup('What (one of the first six):')
    .addOption(exclusive('--command <line>', 'a shell command, for "cronfire runner"', TARGETS))
    .addOption(exclusive('--webhook <url>', 'a signed HTTP request', TARGETS))
    .addOption(exclusive('--message <text>', 'a message in --conversation', TARGETS))
    .addOption(exclusive('--prompt <text>', 'a task for --agent', TARGETS))
    .addOption(exclusive('--action <name>', 'a function that the server has registered', TARGETS))
    .addOption(exclusive('--workflow <name>', 'a saved workflow', TARGETS))
    .option('--agent <name>', 'who gets a prompt, or runs a command ("runner" unless named)')
    .option('--env <NAME=value>', "a command's variable; NAME alone passes yours on", repeated)
    .option('--stdin <text>', "a command's input")
    .option('--method <method>', "a webhook's method")
    .option('--header <Name:value>', "a webhook's header", repeated)
    .option('--timeout <duration>', 'for a command or a webhook', duration)
    .option('--payload <json>', 'for a webhook or a prompt', json)
    .option('--input <json>', 'for an action or a workflow', json)
    .option('--conversation <id>', 'for a message')
    .optionsGroup('Policy:')
    .option('--overlap <policy>', 'skip, allow, queue or replace', choice('SKIP', 'ALLOW', 'QUEUE', 'REPLACE'))
    .option('--missed <policy>', 'fire-once, fire-all or skip', choice('FIRE_ONCE', 'FIRE_ALL', 'SKIP'))
    .option('--jitter <duration>', 'a delay of up to this long', duration)
    .option('--policy <field=number>', 'any other field, such as maxAttempts=1', repeated)
    .option('--max-runs <count>', 'complete after this many runs', wholeNumber(1))
    .option('--expires <time>', 'start nothing after this time')
    .optionsGroup('Options:')
    .option('--key <key>', 'a unique key, so that adding it again adds nothing')
    .option('-l, --label <label>', 'add a label', repeated)
    .option('--dry-run', 'check it, and change nothing')
}
