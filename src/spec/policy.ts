import { z } from 'zod'
import { choice, field, fieldsOf } from './field.ts'
import { integer, text } from './values.ts'

const DAY = 86_400
const YEAR = 366 * DAY

/** How a job deals with downtime, overlap, failure and silence. Every field needs a default. */
export const policy = z.object({
  missed: choice(
    {
      name: 'MissedPolicy',
      description: 'What becomes of occurrences that passed while no scheduler ran, or that no worker came for.',
      values: {
        FIRE_ONCE: 'One fire for the newest, with the number of the others in `missedOccurrences`. The default.',
        FIRE_ALL: 'The newest 1,000 run one after another.',
        SKIP: 'One skip stands for those that are over 60 seconds old.',
      },
    },
    {
      label: 'If missed',
      default: 'FIRE_ONCE',
      flag: ['--missed <policy>', 'fire-once, fire-all or skip'],
      mcp: 'What to do about occurrences missed in downtime',
      editor: {
        label: 'After downtime',
        options: {
          FIRE_ONCE: 'Fire once, then carry on',
          FIRE_ALL: 'Fire every missed occurrence',
          SKIP: 'Skip what was missed',
        },
      },
    },
  ),
  overlap: choice(
    {
      name: 'OverlapPolicy',
      description: 'What happens when the previous fire, or its linked run, is still open.',
      values: {
        SKIP: 'A skip is recorded. The default.',
        ALLOW: 'Both run.',
        QUEUE: 'One fire waits for the other to end; further ones are skipped.',
        REPLACE: 'The old one is stopped.',
      },
    },
    {
      label: 'On overlap',
      default: 'SKIP',
      flag: ['--overlap <policy>', 'skip, allow, queue or replace'],
      mcp: 'What to do while the previous fire is open',
      editor: {
        label: 'If the last run is still going',
        options: {
          SKIP: 'Skip the new fire',
          QUEUE: 'Queue the new fire',
          ALLOW: 'Run both',
          REPLACE: 'Stop the old run',
        },
      },
    },
  ),
  jitterSeconds: field('integer', integer(0, DAY), {
    label: 'Jitter',
    unit: 'seconds',
    default: 0,
    description: 'Delays each fire by up to this, by the same amount throughout a lineage. 0 by default.',
    flag: ['--jitter <duration>', 'a delay of up to this long'],
    editor: { hint: 'A steady delay of up to this, to spread load.' },
  }),
  maxAttempts: field('integer', integer(1, 1000), {
    label: 'Attempts',
    default: 15,
    description:
      'Tries per fire: 15 by default, and 1 for agents and commands. 1 means at most once, even across a crash.',
    editor: { hint: '1 means at most once, even across a crash.' },
  }),
  retryDelaySeconds: field('integer', integer(1, DAY), {
    label: 'Retry delay',
    unit: 'seconds',
    default: 1,
    description: 'The wait after the first failed try, which doubles with each further one. 1 by default.',
    editor: { hint: 'After the first failed try. It then doubles.' },
  }),
  maxRetryDelaySeconds: field('integer', integer(1, DAY), {
    label: 'Longest retry delay',
    unit: 'seconds',
    default: 300,
    description: 'Where that doubling stops, 300 by default. At or below `retryDelaySeconds`, the wait never grows.',
    editor: { hint: 'Where the doubling stops.' },
  }),
  pool: field('text', text(100), {
    label: 'Pool',
    reference: 'pool',
    default: null,
    description: "A pool's name. The job's fires, or the steps of its runs, wait for a place in it.",
    flag: ['--pool <name>', 'wait for a place in this pool'],
    mcp: 'The name of one of list_pools, which limits how many fires run at once',
  }),
  claimTimeoutSeconds: field('integer', integer(1, YEAR), {
    label: 'Claim timeout',
    unit: 'seconds',
    default: 3600,
    agentsOnly: true,
    description:
      'A waiting fire is skipped once its agent has made no claim or heartbeat for this long. 3600 by default.',
    editor: { hint: 'How long a fire waits for an absent agent.' },
  }),
  silenceTimeoutSeconds: field('integer', integer(1, YEAR), {
    label: 'Silence timeout',
    unit: 'seconds',
    default: 300,
    agentsOnly: true,
    description:
      'A claimed fire times out after this long without a heartbeat, and so does a callback without a call. 300 by default.',
    editor: { hint: 'How long a run may send no heartbeat.' },
  }),
  inactivityTimeoutSeconds: field('integer', integer(0, YEAR), {
    label: 'Inactivity timeout',
    unit: 'seconds',
    default: 600,
    agentsOnly: true,
    description:
      'A run whose last progress is older than this is told to stop. 600 by default, and 0 (never) for commands.',
    editor: { hint: 'How long it may make no progress. 0 turns this off.' },
  }),
  warnAfterSeconds: field('integer', integer(0, YEAR), {
    label: 'Warn after',
    unit: 'seconds',
    default: 0,
    description: 'A fire that runs for longer makes one OVERRUN notification, and goes on. 0, the default, is never.',
    flag: ['--warn-after <duration>', 'notify when a run takes longer than this'],
    mcp: 'Notify, without stopping it, when a run takes longer than this',
    editor: { hint: 'A longer run is reported, and goes on. 0 means never.' },
  }),
  pauseAfterLosses: field('integer', integer(0, 1_000_000), {
    label: 'Pause after losses',
    default: 10,
    description:
      'The job pauses itself when a streak of losses is this long and old enough. 10 by default; 0 is never.',
    editor: { hint: 'This many in a row. 0 means never.' },
  }),
  pauseAfterSeconds: field('integer', integer(0, 10 * YEAR), {
    label: 'Pause after',
    unit: 'seconds',
    default: 7 * DAY,
    description: 'How old that streak must be. A week by default.',
    editor: { label: 'Pause after seconds', hint: 'The losses must also have lasted this long.' },
  }),
})

export type Policy = z.output<typeof policy>

export const policyFields = fieldsOf(policy)
