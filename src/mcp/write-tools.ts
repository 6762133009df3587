import { z } from 'zod'
import { exceptInput } from '../client/definition.ts'
import type { Client, ConfirmationFragment, TargetInput } from '../client/index.ts'
import { defaultAgentId } from './default-agent.ts'
import { dryRun, expectedVersion, id, idempotencyKey, job, patch, time } from './inputs.ts'
import * as outputs from './outputs.ts'
import { wholeSchedule, wholeTarget } from './patch.ts'
import { findJob } from './read-tools.ts'
import { defineTool } from './tool.ts'

export const NEEDS_APPROVAL =
  'This changes nothing yet: it returns a PENDING confirmation, which a person must approve within 24 hours. ' +
  'No tool can approve it. Tell the user so, and do not say that it is done.'

async function withAgentId(client: Client, target: object): Promise<TargetInput> {
  const input = target as TargetInput
  if (!input.agent) return input
  return { agent: { ...input.agent, agentId: input.agent.agentId ?? (await defaultAgentId(client)) } }
}

export function awaitingPerson({ confirmation }: { confirmation?: ConfirmationFragment | null }) {
  if (confirmation?.status !== 'PENDING') return { confirmation }
  return { confirmation, next: 'Nothing has changed yet. Ask the user to approve this confirmation.' }
}

export const writeTools = [
  defineTool({
    name: 'create_job',
    description:
      'Schedule work: once, at an interval, by a cron expression or by a recurrence rule. ' +
      'Created does not mean succeeded: nothing has ' +
      'run yet, and only list_fires shows how a run went. Check nextOccurrences against what the user asked for. ' +
      'An agent target runs only while a process of that agent is claiming its fires.',
    annotations: { destructiveHint: false },
    input: {
      ...job.shape,
      enabled: z.boolean().optional().describe('False creates it paused'),
      dryRun,
      idempotencyKey,
    },
    output: outputs.savedJob,
    run: async (client, { dryRun, idempotencyKey, target, ...job }) =>
      client.createCronJob({ job: { ...job, target: await withAgentId(client, target) }, dryRun, idempotencyKey }),
  }),
  defineTool({
    name: 'update_job',
    description:
      'Change a job. An update returns a new id: the job is replaced, and the old id is CANCELLED, so use the ' +
      'returned cronJobId from then on. Its history carries over. Give only what changes: all that the patch ' +
      'leaves out is kept, also inside the schedule, except, target and policy, and null clears an optional field. A payload ' +
      'or a list is replaced whole, and so is a target of another kind.',
    annotations: { destructiveHint: true },
    input: { id, expectedVersion, patch, dryRun, idempotencyKey },
    output: { ...outputs.savedJob, cronJobId: z.string().nullable() },
    async run(client, { patch, ...input }) {
      const old = await findJob(client, input.id)
      const schedule = patch.schedule && wholeSchedule(old, patch.schedule)
      const target = patch.target && (await withAgentId(client, wholeTarget(old, patch.target)))
      const except = patch.except && { ...exceptInput(old.except), ...patch.except }
      const { replacedCronJob: _, ...payload } = await client.updateCronJob({
        ...input,
        patch: { ...patch, schedule, except, target },
      })
      return payload
    },
  }),
  defineTool({
    name: 'set_enabled',
    description:
      'Pause a job (false) or resume it (true), at once and under the same id. A run under way finishes. ' +
      'Resuming does not make up for the occurrences of the pause. The version rises.',
    annotations: { destructiveHint: false, idempotentHint: true },
    input: { id, enabled: z.boolean(), until: time.optional().describe('For a pause: when the job resumes by itself') },
    output: { cronJob: outputs.job },
    run: (client, input) => client.setCronJobEnabled(input),
  }),
  defineTool({
    name: 'cancel_job',
    description:
      `Ask to end a job for good. ${NEEDS_APPROVAL} The job fires on until then. To stop that, pause it with ` +
      'set_enabled first, and then ask with the version that it returns: a pause or an update after the request makes ' +
      'the request OBSOLETE.',
    annotations: { destructiveHint: false },
    input: { id, expectedVersion, reason: z.string().optional().describe('Shown to the person'), idempotencyKey },
    output: outputs.request,
    run: async (client, input) => awaitingPerson(await client.cancelCronJob(input)),
  }),
  defineTool({
    name: 'run_now',
    description: `Ask for one extra run of a job, outside its schedule. ${NEEDS_APPROVAL} Once approved, the run shows in list_fires.`,
    annotations: { destructiveHint: false },
    input: { id, expectedVersion, idempotencyKey },
    output: outputs.request,
    run: async (client, input) => awaitingPerson(await client.runCronJobNow(input)),
  }),
]
