import { setGrant } from '../../commands/job/change-job.ts'
import { grantsOf } from '../../domain/access/access.ts'
import type * as Model from '../../domain/model.ts'
import { builder, enumOf } from '../builder.ts'
import { FEW } from '../field-options.ts'
import { required } from '../loaders.ts'
import { CronJobPayload } from './job-mutations.ts'
import { CronJob, Principal } from './refs.ts'

const GrantLevel = enumOf('GrantLevel', 'What an agent may do with a job.', {
  READ: 'See it, with its fires, messages and runs.',
  MANAGE: 'Also update, pause, resume and duplicate it, and request confirmations.',
})

const Grant = builder.objectRef<[agentId: string, level: Model.GrantLevel]>('Grant').implement({
  description: "An agent's access to a job and the rest of its lineage.",
  fields: (t) => ({
    agent: t.field({ type: Principal, resolve: ([agentId], _, { load }) => required(load.principal(agentId)) }),
    level: t.field({ type: GrantLevel, resolve: ([, level]) => level }),
  }),
})

builder.objectField(CronJob, 'grants', (t) =>
  t.field({
    type: [Grant],
    items: FEW,
    description:
      'Which agents may see it. The one that created it always has MANAGE, and the one that it targets READ.',
    async resolve(job, _, { load }) {
      const grants = Object.entries(grantsOf(job))
      if (!job.tenantId) return grants
      // A shared agent holds no grant on a tenant's job.
      const agents = await Promise.all(grants.map(([agentId]) => load.principal(agentId)))
      return grants.filter((_, index) => agents[index]?.tenantId === job.tenantId)
    },
  }),
)

const SetGrantInput = builder.inputType('SetGrantInput', {
  fields: (t) => ({
    cronJobId: t.id({ required: true }),
    agentId: t.id({ required: true }),
    level: t.field({ type: GrantLevel, description: 'Null removes the grant, down to the floor.' }),
  }),
})

builder.mutationField('setGrant', (t) =>
  t.field({
    type: CronJobPayload,
    access: 'editors',
    description: "Gives or removes an agent's access to a job. For admins and editors.",
    args: { input: t.arg({ type: SetGrantInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ cronJob: await setGrant(caller, input) }),
  }),
)
