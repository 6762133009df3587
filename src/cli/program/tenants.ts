import type { Command } from 'commander'
import { spec } from '../../client/definition.ts'
import type { Lazy } from './lazy.ts'
import { choice, choices, duration, examples, invalid, wholeNumber } from './values.ts'

const TARGET_KINDS = spec.targets.filter(({ adminsOnly }) => !adminsOnly).map(({ kind }) => kind)

const QUOTA_OF_OPTION = new Map([
  ['max-live-jobs', 'maxLiveJobs'],
  ['min-interval', 'minIntervalSeconds'],
  ['allow', 'allowedTargets'],
  ['max-fires-per-hour', 'maxFiresPerHour'],
  ['max-running', 'maxRunning'],
])

const quotaNames = (text: string, earlier: string[] = []) => [
  ...earlier,
  QUOTA_OF_OPTION.get(text.trim().toLowerCase().replace(/^--/, '')) ??
    invalid(`Choose from ${[...QUOTA_OF_OPTION.keys()].join(', ')}.`),
]

const withQuotas = (command: Command) =>
  command
    .option('--max-live-jobs <count>', 'how many jobs that have not ended', wholeNumber(0))
    .option('--min-interval <duration>', 'the least time between two occurrences of a job', duration)
    .option('--allow <list>', `its targets: ${TARGET_KINDS.join(', ').toLowerCase()}`, choices(...TARGET_KINDS))
    .option('--max-fires-per-hour <count>', 'past this, fires are skipped', wholeNumber(0))
    .option('--max-running <count>', 'past this, fires wait', wholeNumber(1))
    .option('--unset <option>', 'put a quota back to its default: max-running, allow, …', quotaNames)

const withPeriod = (command: Command) =>
  command
    .option('--since <time>', 'usage from this time, or this long before its end (default: 1d)')
    .option('--until <time>', 'usage up to this time (default: now)')

export function defineTenantCommands(program: Command, lazy: Lazy): void {
  const tenants = () => import('../handlers/tenant.ts')
  const tenant = program.command('tenant').description('manage end users who own their jobs')

  withPeriod(tenant.command('list').alias('ls').description('list tenants, with their usage'))
    .argument('[search]', 'part of a key')
    .option('-n, --limit <count>', 'the newest so many (a table stops at 100)', wholeNumber(1))
    .option('-a, --all', 'without a limit')
    .addHelpText('after', examples('cronfire tenant list --since 2030-01-01 --until 2030-02-01 --json'))
    .action(lazy(tenants, 'list'))

  withPeriod(tenant.command('show [key]').description("show a tenant's quotas and usage")).action(lazy(tenants, 'show'))

  withQuotas(tenant.command('save <key>').description('make a tenant, or change its quotas'))
    .addHelpText('after', examples('cronfire tenant save acme --max-live-jobs 50 --allow message,agent,webhook'))
    .action(lazy(tenants, 'save'))

  withQuotas(
    tenant.command('defaults').description('show or change the quotas of all that have none of their own'),
  ).action(lazy(tenants, 'defaults'))

  tenant
    .command('token <key>')
    .description('print an expiring token; a new key makes the tenant')
    .requiredOption('--role <role>', 'editor, viewer or agent', choice('EDITOR', 'VIEWER', 'AGENT'))
    .option('--name <name>', "whose it is (default: the role's name)")
    .option('--expires-in <duration>', 'how long it lasts (default: 1h)', duration)
    .action(lazy(tenants, 'token'))

  tenant
    .command('delete <key>')
    .description('erase a tenant and all that it owns, for good')
    .option('--confirm <key>', 'the key again, in place of typing it')
    .action(lazy(tenants, 'erase'))
}
