import { join } from 'node:path'
import { startRunner } from '../../runner/index.ts'
import { type Context, refuseInTenant } from '../context.ts'
import { outcome } from '../output/fires.ts'
import { pad } from '../output/table.ts'
import { dim, yellow } from '../output/text.ts'
import { clockTime } from '../output/time.ts'
import { localRunnerToken } from '../runner-token.ts'

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP']

interface Options {
  concurrency?: number
  label?: string[]
  grace?: number
  stateDir?: string
}

export async function runner(context: Context, options: Options) {
  refuseInTenant(context, 'A tenant never runs commands.')
  const { terminal, url } = context
  const { CRONFIRE_TOKEN, CRONFIRE_STATE_DIR } = context.io.env
  const token = CRONFIRE_TOKEN || (await localRunnerToken(context.client, context.dataDir))
  const besideServer = CRONFIRE_TOKEN ? undefined : join(context.dataDir, 'commands')
  const now = () => dim(`${clockTime(new Date())}  `)
  const agent = startRunner({
    url,
    token,
    concurrency: options.concurrency,
    labels: options.label,
    stateDirectory: options.stateDir || CRONFIRE_STATE_DIR || besideServer,
    onError: (error) => terminal.note([now(), yellow(error.message)]),
    onResult: ({ id, cronJob }, result) =>
      terminal.event({ fireId: id, cronJob, status: result?.status, summary: result?.summary }, [
        now(),
        ...pad(outcome({ status: 'UNKNOWN', result }), 9),
        cronJob.name,
        dim(`  ${result?.summary ?? ''}`),
      ]),
  })

  let isStopping = false
  const stop = (signal: string) => {
    if (!isStopping) {
      terminal.note('Stopping. Commands that outlast the grace go on, for the next runner. Ctrl-C again ends them.')
      void agent.stop({ graceSeconds: options.grace })
    } else if (signal === 'SIGINT') {
      terminal.note('Ending the open commands.')
      void agent.endCommands()
    }
    isStopping = true
  }
  for (const signal of SIGNALS) process.on(signal, stop)
  terminal.note(`Running the commands of ${url} on this machine. Ctrl-C stops.`)
  await agent.done.finally(() => {
    for (const signal of SIGNALS) process.off(signal, stop)
  })
}
