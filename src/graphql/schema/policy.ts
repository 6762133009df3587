import type * as Model from '../../domain/model.ts'
import { builder, enumOf } from '../builder.ts'

const MissedPolicy = enumOf(
  'MissedPolicy',
  'What becomes of occurrences that passed while no scheduler ran, or that no worker came for.',
  {
    FIRE_ONCE: 'One fire for the newest, with the number of the others in `missedOccurrences`. The default.',
    FIRE_ALL: 'The newest 1,000 run one after another.',
    SKIP: 'One skip stands for those that are over 60 seconds old.',
  },
)

const OverlapPolicy = enumOf(
  'OverlapPolicy',
  'What happens when the previous fire, or its linked run, is still open.',
  {
    SKIP: 'A skip is recorded. The default.',
    ALLOW: 'Both run.',
    QUEUE: 'One fire waits for the other to end; further ones are skipped.',
    REPLACE: 'The old one is stopped.',
  },
)

const numbers = {
  jitterSeconds: 'Delays each fire by up to this, by the same amount throughout a lineage. 0 by default.',
  maxAttempts: 'Tries per delivery, 15 by default. 1 means at most once, even across a crash.',
  claimTimeoutSeconds:
    'A waiting fire is skipped once its agent has made no claim or heartbeat for this long. 3600 by default.',
  silenceTimeoutSeconds: 'A claimed fire times out after this long without a heartbeat. 300 by default.',
  inactivityTimeoutSeconds:
    'A run whose last progress is older than this is told to stop. 600 by default, and 0 (never) for commands.',
  pauseAfterLosses:
    'The job pauses itself when a streak of losses is this long and old enough. 10 by default; 0 is never.',
  pauseAfterSeconds: 'How old that streak must be. A week by default.',
}

const eachNumber = <Field>(field: (name: keyof typeof numbers, description: string) => Field) =>
  Object.fromEntries(Object.entries(numbers).map(([name, text]) => [name, field(name as keyof typeof numbers, text)]))

export const Policy = builder.objectRef<Model.Policy>('Policy').implement({
  description: 'How a job deals with downtime, overlap, failure and silence.',
  fields: (t) => ({
    missed: t.expose('missed', { type: MissedPolicy }),
    overlap: t.expose('overlap', { type: OverlapPolicy }),
    ...eachNumber((name, description) => t.exposeInt(name, { description })),
  }),
})

export const PolicyInput = builder.inputType('PolicyInput', {
  description: 'In an update, what is left out is kept, and null restores the default.',
  fields: (t) => ({
    missed: t.field({ type: MissedPolicy }),
    overlap: t.field({ type: OverlapPolicy }),
    ...eachNumber((_, description) => t.int({ description })),
  }),
})
