import { idPrefixes } from '../../domain/ids.ts'
import type { Job } from '../../domain/model.ts'
import { builder } from '../builder.ts'
import { CronJob, Node } from './refs.ts'

const Lineage = builder.objectRef<{ id: string; job: Job }>('Lineage').implement({
  description: 'One id for a job through all its replacements, for normalised caches.',
  interfaces: [Node],
  fields: (t) => ({
    current: t.field({
      type: CronJob,
      description: 'Its newest job.',
      resolve: async ({ job }, _, { find }) => (await find.newestVersionOf(job)) ?? job,
    }),
  }),
})

builder.objectField(CronJob, 'lineage', (t) =>
  t.field({
    type: Lineage,
    description: 'What it shares with the jobs that it replaced, and those that replace it.',
    // A lineageId is the id of the first job, and a node's id must be its own.
    resolve: (job) => ({ id: job.lineageId.replace(idPrefixes.CronJob, idPrefixes.Lineage), job }),
  }),
)
