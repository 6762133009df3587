import { sleep } from '../wait.ts'
import { type Api, unless } from './api.ts'
import type { Targets } from './jobs.ts'
import { STANDSTILL_MS } from './open-work.ts'
import type { Job, JobPlan, Operator } from './operator.ts'

const POLL_MS = 250
const policy = { silenceTimeoutSeconds: 5, pauseAfterLosses: 0 }

async function saveGraph(api: Api, name: string, steps: object[]) {
  type Saved = { workflow: { id: string } }
  const { workflow } = await api.mutate<Saved>('saveWorkflow', { name, steps }, 'workflow { id }')
  return { workflow: { workflowId: workflow.id } }
}

/** Waits for the fire's run to end, and gives its id if it failed. The audit finds one that never ends. */
async function failedRunOf(api: Api, id: string): Promise<string | undefined> {
  type Read = { fire: { workflowRun: { id: string; status: string; finishedAt: string | null } | null } }
  for (let answers = 0; answers < STANDSTILL_MS / POLL_MS; answers++) {
    const query = 'query($id: ID!) { fire(id: $id) { workflowRun { id status finishedAt } } }'
    const run = (await api.query<Read>(query, { id })).fire.workflowRun
    if (run?.finishedAt) return run.status === 'FAILED' ? run.id : undefined
    await sleep(POLL_MS)
  }
  return undefined
}

/** Jobs on a graph that has every kind of step and of condition, and one whose failed runs are resumed. */
export async function startGraphs(api: Api, operator: Operator, targets: Targets, now: number) {
  const { webhook, slow, safe, message, agent, command } = targets
  const beside = (steps: object) => Object.entries(steps).map(([name, target]) => ({ name, target, after: ['first'] }))
  const diamond = await saveGraph(api, 'diamond', [
    { name: 'first', target: webhook },
    ...beside({ slow, safe, agent, command }),
    { name: 'join', target: webhook, after: ['slow', 'safe', 'agent', 'command'] },
    { name: 'alert', target: message, when: 'FAILED' },
    { name: 'tidy', target: webhook, after: ['join'], when: 'ALWAYS' },
  ])
  const jobs = ['ALLOW', 'QUEUE', 'REPLACE'].map(
    (overlap, index): JobPlan => ({
      name: `diamond under ${overlap}`,
      target: diamond,
      policy: { ...policy, overlap },
      firstAt: now - (now % 60_000) + index * 300,
      everySeconds: 4 - index,
    }),
  )

  // It has no step that a node sends, since a resumed one repeats the id of the lost one.
  const target = await saveGraph(api, 'resumed', [
    { name: 'first', target: message },
    ...beside({ agent, command, other: agent }),
    { name: 'last', target: message, after: ['agent', 'command', 'other'] },
    // It always fails, so that there is always a run to resume.
    { name: 'broken', templates: true, target: { message: { ...message.message, text: '{{ input.missing }}' } } },
  ])
  const [made] = await operator.create([{ name: 'resumed', target, policy, firstAt: now - 1000, everySeconds: 3600 }])
  const job = await operator.setEnabled(made as Job, false)

  async function runAndResume(): Promise<void> {
    // A worker that had fallen silent may be back at a step.
    const excused = unless('JOB_FIRING', 'INVALID_INPUT')
    const fireId = await operator.runNow(job).catch(excused)
    const failedRunId = fireId && (await failedRunOf(api, fireId))
    const resumedId = failedRunId && (await operator.resume(job, failedRunId).catch(excused))
    if (resumedId) await failedRunOf(api, resumedId)
    await sleep(POLL_MS)
  }
  return { jobs, runAndResume }
}
