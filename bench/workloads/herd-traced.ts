import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { cronfire, schedulerOf } from '../rig/contenders.ts'
import { startCronfire } from '../rig/cronfire.ts'
import { HERD, herdTrial, mainHerd } from '../rig/herd.ts'
import type { Workload } from '../rig/workload.ts'

const traced = (variant: string, answers: boolean) =>
  herdTrial(
    {
      ...cronfire,
      async start(scope) {
        const collector = createServer((request, response) =>
          request.resume().on('end', () => answers && response.end()),
        )
        await once(collector.listen(0, '127.0.0.1'), 'listening')
        scope.defer(() => collector.close().closeAllConnections())
        const endpoint = `http://127.0.0.1:${(collector.address() as AddressInfo).port}`
        const server = await startCronfire(scope, { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint })
        return schedulerOf(server, server.postgres)
      },
    },
    { jobs: HERD, variant },
  )

export default {
  title: 'the herd, with every fire traced',
  trials: [mainHerd.ours, traced('traced', true), traced('traced, collector dead', false)],
  targets: [],
} satisfies Workload
