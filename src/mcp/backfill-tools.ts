import { z } from 'zod'
import { expectedVersion, id, idempotencyKey, int, page, time } from './inputs.ts'
import * as outputs from './outputs.ts'
import { findJob } from './read-tools.ts'
import { defineTool } from './tool.ts'
import { awaitingPerson, NEEDS_APPROVAL } from './write-tools.ts'

const backfill = z.looseObject({
  id: z.string(),
  status: z.string(),
  total: z.number(),
  succeeded: z.number(),
  failed: z.number(),
})

export const backfillTools = [
  defineTool({
    name: 'backfill_job',
    description:
      'Ask to run the occurrences of a past span, as for "run it for last month", oldest first. The span includes ' +
      "from and not until, and may begin before the job existed; give both with the offset of the job's zone. " +
      `${NEEDS_APPROVAL} Its summary states how many would run. Once approved, follow it with list_backfills.`,
    annotations: { destructiveHint: false },
    input: {
      id,
      expectedVersion,
      from: time,
      until: time,
      concurrency: int.optional().describe('How many run at a time; 1 by default'),
      rerun: z.boolean().optional().describe('Also the occurrences that have succeeded'),
      idempotencyKey,
    },
    output: outputs.request,
    run: async (client, input) => awaitingPerson(await client.backfillCronJob(input)),
  }),
  defineTool({
    name: 'list_backfills',
    description:
      'List approved backfills with their progress, newest first. COMPLETED means that all its fires have ended, ' +
      'not that they succeeded: read succeeded and failed.',
    annotations: { readOnlyHint: true },
    input: { cronJobId: id.optional(), ...page },
    output: { backfills: z.array(backfill) },
    async run(client, input) {
      if (input.cronJobId) await findJob(client, input.cronJobId)
      const { nodes, pageInfo } = await client.backfills(input)
      return { backfills: nodes, pageInfo }
    },
  }),
  defineTool({
    name: 'stop_backfill',
    description: 'Stop a backfill at once. Runs under way finish. To go on later, ask for the same span again.',
    annotations: { destructiveHint: false, idempotentHint: true },
    input: { id: z.string().describe("The backfill's id, from list_backfills") },
    output: { backfill },
    run: (client, input) => client.stopBackfill(input),
  }),
]
