import { rotatePingUrl } from '../../commands/call/ping.ts'
import { builder } from '../builder.ts'
import { CronJobPayload } from './job-mutations.ts'

const RotatePingUrlInput = builder.inputType('RotatePingUrlInput', {
  fields: (t) => ({ id: t.id({ required: true }) }),
})

builder.mutationField('rotatePingUrl', (t) =>
  t.field({
    type: CronJobPayload,
    access: 'authors',
    description: 'Gives a monitor a new ping URL. The old one stops working at once.',
    args: { input: t.arg({ type: RotatePingUrlInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ cronJob: await rotatePingUrl(caller, input) }),
  }),
)
