import { schedulerOf } from '../rig/contenders.ts'
import { serve } from '../rig/cronfire.ts'
import { HERD, herdTrial } from '../rig/herd.ts'
import { residentMegabytes } from '../rig/usage.ts'
import type { Workload } from '../rig/workload.ts'

const ours = herdTrial(
  {
    system: 'cronfire',
    createMs: 0.8,
    async start(scope) {
      const server = await serve(scope, await scope.directory())
      const started = residentMegabytes(server.pid)
      let most = started
      const sampling = setInterval(() => {
        most = Math.max(most, residentMegabytes(server.pid))
      }, 20)
      scope.defer(() => clearInterval(sampling))
      return {
        ...(await schedulerOf(server)),
        bystander: () => async () => ({ 'MB, started': started, 'MB, most': most }),
      }
    },
  },
  { jobs: HERD, variant: 'embedded, for its memory' },
)

export default {
  title: 'resident memory of the embedded server, while a herd is created and fired',
  trials: [ours],
  targets: [{ name: 'MB under load', value: (median) => median(ours, 'MB, most'), atMost: 600 }],
} satisfies Workload
