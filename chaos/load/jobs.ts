import type { Api } from './api.ts'
import type { JobPlan } from './operator.ts'

/** More than the scheduler takes for a herd, which it serves ahead of its time. */
const HERD_SIZE = 120

const patient = { silenceTimeoutSeconds: 5, pauseAfterLosses: 0 }

const variants = [
  { everySeconds: 1, policy: { missed: 'FIRE_ONCE', overlap: 'ALLOW' } },
  { everySeconds: 2, policy: { missed: 'SKIP', overlap: 'SKIP' }, asCron: true },
  { everySeconds: 3, policy: { missed: 'FIRE_ONCE', overlap: 'REPLACE', jitterSeconds: 1 } },
  { everySeconds: 4, policy: { missed: 'FIRE_ONCE', overlap: 'QUEUE', maxAttempts: 1 } },
  { everySeconds: 7, policy: { missed: 'FIRE_ALL', overlap: 'QUEUE' } },
]

/** Saves a workflow of these targets, by step name, and returns it as a target. */
export async function workflowOf(api: Api, name: string, targets: Record<string, object>) {
  const steps = Object.entries(targets).map(([name, target]) => ({ name, target }))
  const { workflow } = await api.mutate<{ workflow: { id: string } }>(
    'saveWorkflow',
    { name, steps },
    'workflow { id }',
  )
  return { workflow: { workflowId: workflow.id } }
}

/** One target of every kind, by name. */
export async function makeTargets(api: Api, receiverUrl: string, agentId: string) {
  const webhook = (path: string) => ({ webhook: { url: `${receiverUrl}/${path}`, timeoutSeconds: 2 } })
  const steps = {
    webhook: webhook('quick'),
    message: { message: { conversationId: 'chaos', text: 'tick' } },
    safe: { action: { name: 'safe' } },
    unsafe: { action: { name: 'unsafe' } },
  }
  return {
    ...steps,
    slow: webhook('slow'),
    flaky: webhook('flaky'),
    refused: webhook('refuse'),
    workflow: await workflowOf(api, 'every step', steps),
    agent: { agent: { agentId, message: 'work' } },
    command: { command: { agentId, command: 'true' } },
  }
}

export type Targets = Awaited<ReturnType<typeof makeTargets>>

/** The jobs that run from start to end: every target under every variant of policy, and a herd. */
export function steadyJobs({ refused, ...targets }: Targets, now: number): JobPlan[] {
  const thisMinute = now - (now % 60_000)
  const mixed = Object.entries(targets).flatMap(([name, target], index) =>
    variants.map(({ policy, ...timing }) => ({
      name: `${name} every ${timing.everySeconds} s`,
      target,
      policy: { ...patient, ...policy },
      firstAt: thisMinute + (timing.asCron ? 0 : index * 250),
      ...timing,
    })),
  )
  const herd = Array.from({ length: HERD_SIZE }, (_, index) => ({
    name: `herd ${index}`,
    target: index % 10 === 0 ? targets.unsafe : targets.slow,
    policy: patient,
    firstAt: thisMinute + 125,
    everySeconds: 10,
  }))
  return [...mixed, ...herd]
}
