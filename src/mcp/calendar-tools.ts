import { z } from 'zod'
import { id, page, time } from './inputs.ts'
import * as outputs from './outputs.ts'
import { defineTool } from './tool.ts'

export const calendarTools = [
  defineTool({
    name: 'list_calendars',
    description:
      'List the calendars: named sets of blocked time, such as weekends and public holidays. Give their ids in a ' +
      "job's except.calendarIds. Only a person can make or change one, so ask the user if none fits.",
    annotations: { readOnlyHint: true },
    input: page,
    output: {
      calendars: z.array(z.object({ id: z.string(), name: z.string(), description: z.string() })),
      pageInfo: outputs.pageInfo,
    },
    async run(client, input) {
      const { nodes, pageInfo } = await client.calendars(input)
      return { calendars: nodes.map(({ id, name, description }) => ({ id, name, description })), pageInfo }
    },
  }),
  defineTool({
    name: 'skip_next',
    description:
      "Leave out a job's next occurrence only. The job stays active and keeps its id. For a span of time, such as " +
      'next week, add a period to except with update_job instead.',
    annotations: { destructiveHint: false, idempotentHint: true },
    input: { id, occurrence: time.describe("The job's nextFireAt as you last read it") },
    output: { cronJob: outputs.job, skipped: z.string() },
    run: (client, input) => client.skipNextOccurrence(input),
  }),
]
