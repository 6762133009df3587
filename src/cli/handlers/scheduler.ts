import type { Context } from '../context.ts'
import { suggestion } from '../output/jobs.ts'

export async function suspend({ client, terminal }: Context) {
  const { scheduler } = await client.setSchedulerSuspended({ suspended: true })
  terminal.report(scheduler, () => [
    ['The scheduler is suspended. Nothing fires until ', suggestion('scheduler', 'resume')],
  ])
}

export async function resume({ client, terminal }: Context) {
  const { scheduler } = await client.setSchedulerSuspended({ suspended: false })
  terminal.report(scheduler, () => [
    "The scheduler is resumed. What fell due meanwhile follows each job's missed policy.",
  ])
}
