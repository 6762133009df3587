import type { Command } from 'commander'
import type { Lazy } from './lazy.ts'
import { choices, repeated, wholeNumber } from './values.ts'

const RESULTS = ['SUCCESS', 'PARTIAL', 'FAILED', 'SKIPPED', 'TIMEOUT', 'UNKNOWN']
const STATUSES = [...RESULTS, 'PENDING', 'RUNNING', 'HANDED_OFF', 'FINISHED']

const YES = ['-y, --yes', 'do not ask'] as const
const WAIT = ['-w, --wait', 'wait for the result; exit 0 on success, 3 if partial, else 1'] as const

export function defineFireCommands(program: Command, lazy: Lazy): void {
  const confirmed = () => import('../handlers/confirmed.ts')
  const confirmations = () => import('../handlers/confirmations.ts')
  program.commandsGroup('Runs:')

  program
    .command('status')
    .description('is the scheduler alive; what is overdue or failing')
    .addHelpText(
      'after',
      '\nExits with 0 if all is well, 1 if a job is overdue or failing or a channel is\nbroken, and 2 if the server is out of reach or its scheduler is not running.',
    )
    .action(lazy(() => import('../handlers/status.ts'), 'status'))

  program
    .command('why <job>')
    .description('say what is wrong with a job or fire, and what to do')
    .action(lazy(() => import('../handlers/show.ts'), 'why'))

  program
    .command('runs [job]')
    .alias('history')
    .description('list the fires of one job, or of all')
    .option('-n, --limit <count>', 'the newest so many', wholeNumber(1), 20)
    .option('-s, --status <list>', STATUSES.join(', ').toLowerCase(), choices(...STATUSES))
    .option('--manual', 'only those started by hand')
    .option('--ids', 'show the ids, which a narrow table drops')
    .action(lazy(() => import('../handlers/runs.ts'), 'runs'))

  program
    .command('logs <job>')
    .description("print the log of a fire, or of a job's newest")
    .option('-f, --follow', 'go on with what any of its fires logs')
    .option('-a, --all', 'begin with the oldest log that is kept')
    .option('--step <name>', 'only this step of a workflow')
    .option('--try <number>', 'only this try', wholeNumber(1))
    .action(lazy(() => import('../handlers/logs.ts'), 'logs'))

  program
    .command('watch [job...]')
    .description('follow fires as they happen')
    .option('-l, --label <label>', 'only those of jobs with this label', repeated)
    .option('-s, --status <list>', `only these results: ${RESULTS.join(', ').toLowerCase()}`, choices(...RESULTS))
    .action(lazy(() => import('../handlers/watch.ts'), 'watch'))

  program
    .command('run <job>')
    .description('run a job now')
    .option(...YES)
    .option(...WAIT)
    .action(lazy(confirmed, 'run'))

  program
    .command('retry <fire>')
    .description("run a fire again; a job's name means its last fire")
    .option('--from-failed', 'keep the steps of its workflow run that succeeded')
    .option(...YES)
    .option(...WAIT)
    .action(lazy(confirmed, 'retry'))

  program
    .command('backfill <job>')
    .description('run the occurrences of a past span, or follow that')
    .option('--from <time>', 'the start of the span; without it, follow the newest backfill')
    .option('--until <time>', 'its end, which is not included (default: now)')
    .option('--tz <zone>', "the zone of those times (default: the schedule's, else yours)")
    .option('-c, --concurrency <count>', 'how many run at a time (default: 1)', wholeNumber(1))
    .option('--rerun', 'also those that have succeeded')
    .option('--stop', 'stop the backfill that is running')
    .option(...YES)
    .option('-w, --wait', 'show progress to the end; exit 1 if a fire is lost (default)')
    .option('--no-wait', 'return at once')
    .action(lazy(() => import('../handlers/backfill.ts'), 'backfill'))

  program
    .command('stop <fire>')
    .description("stop an open fire; a job's name means its open one")
    .option(...YES)
    .action(lazy(confirmed, 'stop'))

  program
    .command('approve [id]')
    .description('approve a request; without an id, list those waiting')
    .option(...WAIT)
    .action(lazy(confirmations, 'approve'))

  program.command('reject [id]').description('reject a request').action(lazy(confirmations, 'reject'))
}
