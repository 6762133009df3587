import { z } from 'zod'
import { defineTool } from './tool.ts'

const limit = z.number().nullable()

export const poolTools = [
  defineTool({
    name: 'list_pools',
    description:
      "List the pools, which limit how many fires run at once or start a second. Give a name in a job's policy.pool. " +
      'Only a person can make or change one.',
    annotations: { readOnlyHint: true },
    input: {},
    output: { pools: z.array(z.looseObject({ name: z.string(), maxRunning: limit, maxPerSecond: limit })) },
    run: async (client) => ({ pools: await client.pools() }),
  }),
]
