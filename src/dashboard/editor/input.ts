import { parseJson } from '../../json.ts'
import type { Problem } from '../api/action.ts'
import type { CronJobInput, ScheduleInput, TargetInput } from '../generated/graphql.ts'
import { instantsOf, isStored } from '../ui/zone.ts'
import { type Draft, intervalStart, type Secret, UNIT_SECONDS } from './draft.ts'
import { readLabels } from './labels.ts'

type TextName = { [Name in keyof Draft]: Draft[Name] extends string ? Name : never }[keyof Draft]
type Reader = ReturnType<typeof readerOf>

const LARGEST_INT = 2 ** 31 - 1

/** Turns typed text into GraphQL's types. Whether the values make a good job is the server's to say. */
function readerOf(draft: Draft) {
  const problems: Problem[] = []
  function refuse(name: TextName, message: string) {
    problems.push({ field: name.split('.'), message })
    return null
  }

  return {
    problems,
    refuse,
    int(name: TextName, factor = 1) {
      if (!draft[name].trim()) return null
      const value = Number(draft[name]) * factor
      if (!Number.isInteger(value)) return refuse(name, 'Enter a whole number.')
      return Math.abs(value) > LARGEST_INT ? refuse(name, 'That is too large.') : value
    },
    time(name: TextName, time: string = draft[name]) {
      if (!time || isStored(time)) return time || null
      const [first] = instantsOf(time)
      return first === undefined ? refuse(name, 'The clocks skip this time.') : new Date(first).toISOString()
    },
    json(name: TextName): unknown {
      try {
        return draft[name].trim() ? parseJson(draft[name]) : null
      } catch (error) {
        return refuse(name, `This is not JSON: ${(error as SyntaxError).message}`)
      }
    },
  }
}

/** Leaves out empty rows. A stored secret without a new value is sent by name only, which keeps it. */
const secretsInput = (secrets: Secret[]) =>
  secrets
    .filter(({ name, value }) => name.trim() || value)
    .map(({ name, value, stored }) => ({ name: name.trim(), value: stored && !value ? undefined : value }))

function everySeconds(draft: Draft, read: Reader) {
  const name = 'schedule.interval.everySeconds'
  const seconds = read.int(name, UNIT_SECONDS[draft.intervalUnit])
  // The server would speak of seconds, whatever the unit.
  if (seconds !== null && seconds < 1) read.refuse(name, 'Enter more than 0.')
  return seconds ?? 0
}

function scheduleInput(draft: Draft, read: Reader): ScheduleInput {
  switch (draft.schedule) {
    case 'cron':
      return {
        cron: {
          expression: draft['schedule.cron.expression'],
          timezone: draft['schedule.cron.timezone'].trim() || 'UTC',
          startAt: read.time('schedule.cron.startAt'),
          endAt: read.time('schedule.cron.endAt'),
        },
      }
    case 'interval':
      return {
        interval: {
          everySeconds: everySeconds(draft, read),
          startAt: read.time('schedule.interval.startAt', intervalStart(draft)),
          endAt: read.time('schedule.interval.endAt'),
        },
      }
    case 'once': {
      const runAt = read.time('schedule.once.runAt') ?? read.refuse('schedule.once.runAt', 'Choose a date and a time.')
      return { once: { runAt: runAt ?? '' } }
    }
  }
}

function targetInput(draft: Draft, read: Reader): TargetInput {
  switch (draft.target) {
    case 'WEBHOOK':
      return {
        webhook: {
          url: draft['target.webhook.url'].trim(),
          method: draft['target.webhook.method'],
          headers: secretsInput(draft['target.webhook.headers']),
          payload: read.json('target.webhook.payload'),
          timeoutSeconds: read.int('target.webhook.timeoutSeconds'),
        },
      }
    case 'COMMAND':
      return {
        command: {
          agentId: draft['target.command.agentId'],
          command: draft['target.command.command'],
          stdin: draft['target.command.stdin'] || null,
          env: secretsInput(draft['target.command.env']),
          timeoutSeconds: read.int('target.command.timeoutSeconds'),
        },
      }
    case 'AGENT':
      return {
        agent: {
          agentId: draft['target.agent.agentId'],
          message: draft['target.agent.message'],
          payload: read.json('target.agent.payload'),
        },
      }
    case 'MESSAGE':
      return {
        message: { conversationId: draft['target.message.conversationId'].trim(), text: draft['target.message.text'] },
      }
    case 'ACTION':
      return { action: { name: draft['target.action.name'], input: read.json('target.action.input') } }
    case 'WORKFLOW':
      return {
        workflow: { workflowId: draft['target.workflow.workflowId'], input: read.json('target.workflow.input') },
      }
  }
}

export function readSchedule(draft: Draft) {
  const read = readerOf(draft)
  return { schedule: scheduleInput(draft, read), problems: read.problems }
}

export function readJob(draft: Draft) {
  const read = readerOf(draft)
  const job = {
    name: draft.name.trim(),
    labels: readLabels(draft.labels),
    dedupeKey: draft.dedupeKey.trim() || null,
    maxRuns: read.int('maxRuns'),
    expiresAt: read.time('expiresAt'),
    schedule: scheduleInput(draft, read),
    target: targetInput(draft, read),
    policy: {
      missed: draft['policy.missed'],
      overlap: draft['policy.overlap'],
      jitterSeconds: read.int('policy.jitterSeconds'),
      maxAttempts: read.int('policy.maxAttempts'),
      claimTimeoutSeconds: read.int('policy.claimTimeoutSeconds'),
      silenceTimeoutSeconds: read.int('policy.silenceTimeoutSeconds'),
      inactivityTimeoutSeconds: read.int('policy.inactivityTimeoutSeconds'),
      pauseAfterLosses: read.int('policy.pauseAfterLosses'),
      pauseAfterSeconds: read.int('policy.pauseAfterSeconds'),
    },
  } satisfies CronJobInput
  return { job, problems: read.problems }
}
