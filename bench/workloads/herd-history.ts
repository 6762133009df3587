import { cronfire, schedulerOf } from '../rig/contenders.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { HERD, herdTrial, withinAQuarter } from '../rig/herd.ts'
import { format } from '../rig/numbers.ts'
import { makeModelFires, seedFires } from '../rig/seed.ts'

const FIRES_PER_JOB = 100

const trial = herdTrial(
  {
    ...cronfire,
    createMs: 2.5,
    slow: true,
    async start(scope) {
      const server = await startCronfire(scope)
      const models = await makeModelFires(scope, server)
      const scheduler = await schedulerOf(server, server.postgres)
      return {
        ...scheduler,
        // The history is the herd's own, so that its new fires land all over the indexes.
        async create(jobs) {
          await scheduler.create(jobs)
          await seedFires(server, models, FIRES_PER_JOB)
        },
      }
    },
  },
  { jobs: HERD, variant: `${format(HERD * FIRES_PER_JOB)} old fires` },
)

export default withinAQuarter('the herd, with a long history', trial)
