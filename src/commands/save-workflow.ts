import { z } from 'zod'
import { newId } from '../domain/ids.ts'
import type { Step, Workflow } from '../domain/model.ts'
import { checkEach, refuse } from '../domain/refusal.ts'
import type { StepTarget } from '../domain/target.ts'
import type { Prisma } from '../generated/client.ts'
import type { Caller } from './caller.ts'
import { list, parse, text } from './inputs/parse.ts'
import { type TargetInput, targetReader } from './inputs/target.ts'

const workflowInput = z.object({
  name: text(255),
  steps: list(z.object({ name: text(100), target: z.custom<TargetInput>() }), 100).refine(
    (steps) => steps.length > 0,
    'needs at least one step',
  ),
})

/** Saving under a name that exists replaces that workflow's steps, for later runs. */
export async function saveWorkflow(caller: Caller, value: unknown): Promise<Workflow> {
  const { prisma, clock } = caller.db
  const { name, steps: given } = parse(workflowInput, value)
  const before = (await prisma.workflow.findUnique({ where: { name } })) as Workflow | null
  const readTarget = targetReader(caller)
  const steps = await checkEach(
    given,
    (index) => ['steps', String(index)],
    async ({ name, target }, index): Promise<Step> => {
      if (given.findIndex((step) => step.name === name) < index)
        refuse('INVALID_INPUT', `Two steps are named ${name}.`, ['name'])
      if (!(target.webhook ?? target.message ?? target.action)) {
        refuse('INVALID_INPUT', "A step's target must be a webhook, a message or an action.", ['target'])
      }
      const previous = before?.steps.find((step) => step.name === name)?.target
      return { name, target: (await readTarget(target, previous)) as StepTarget }
    },
  )
  const update = { steps: steps as unknown as Prisma.InputJsonArray, updatedAt: clock.now() }
  const { id } = await prisma.workflow.upsert({
    where: { name },
    create: { id: newId('Workflow'), name, ...update },
    update,
  })
  return { id, name, steps, updatedAt: update.updatedAt }
}
