import { startRunner } from '../../runner/index.ts'
import { type Context, refuseInTenant } from '../context.ts'
import { outcome } from '../output/fires.ts'
import { pad } from '../output/table.ts'
import { dim, yellow } from '../output/text.ts'
import { clockTime } from '../output/time.ts'
import { localRunnerToken } from '../runner-token.ts'

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP']

export async function runner(context: Context, options: { concurrency?: number; label?: string[]; grace?: number }) {
  refuseInTenant(context, 'A tenant never runs commands.')
  const { terminal, url } = context
  const token = context.io.env.CRONFIRE_TOKEN || (await localRunnerToken(context.client, context.dataDir))
  const now = () => dim(`${clockTime(new Date())}  `)
  const agent = startRunner({
    url,
    token,
    concurrency: options.concurrency,
    labels: options.label,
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
  const stop = () => {
    terminal.note(isStopping ? 'Ending the open commands.' : 'Stopping once open commands end. Ctrl-C again ends them.')
    void agent.stop({ graceSeconds: isStopping ? 0 : options.grace })
    isStopping = true
  }
  for (const signal of SIGNALS) process.on(signal, stop)
  terminal.note(`Running the commands of ${url} on this machine. Ctrl-C stops.`)
  await agent.done.finally(() => {
    for (const signal of SIGNALS) process.off(signal, stop)
  })
}
