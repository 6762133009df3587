import { isDeepStrictEqual } from 'node:util'
import { accepted, type Client, RefusedError } from '../../../client/index.ts'
import { withAfter } from '../../../domain/workflow/graph.ts'
import { agentReference } from '../../agents.ts'
import { CliError } from '../../errors.ts'
import type { SaveWorkflowInput } from '../../generated/graphql.ts'
import { valueAt } from '../diff.ts'
import { filePath } from '../paths.ts'
import { isAboutWhatIsToBe } from '../to-be.ts'
import { MissingReference } from '../to-input.ts'
import { agentOf, targetSpec } from '../to-spec.ts'
import type { SpecOf, ThingKind, Tools } from './kind.ts'

type Spec = SpecOf<'workflows'>

export async function findWorkflow(client: Client, name: string) {
  const workflow = await client.workflowByName({ name })
  if (!workflow) throw new CliError(`No workflow is named "${name}".`, '"cronfire workflow list" shows them.')
  return workflow
}

async function read(client: Client, name: string): Promise<Spec> {
  const workflow = await findWorkflow(client, name)
  const references = new Map<string | undefined, string>()
  for (const agent of workflow.steps.map(({ target }) => agentOf(target))) {
    if (agent && !references.has(agent.id)) references.set(agent.id, await agentReference(client, agent))
  }
  const inLine = withAfter(workflow.steps.map(({ name }) => ({ name })))
  const steps = workflow.steps.map(({ name, after, when, templates, target, policy }, index) => {
    const own = Object.entries(policy).filter(([, value]) => value !== null)
    return {
      name,
      after: isDeepStrictEqual(after, inLine[index]?.after) ? undefined : after,
      when: when === 'SUCCEEDED' ? undefined : when,
      templates: templates || undefined,
      target: targetSpec(target, references.get(agentOf(target)?.id)),
      policy: own.length > 0 ? Object.fromEntries(own) : undefined,
    }
  })
  return { name: workflow.name, steps }
}

async function toInput({ name, steps }: Spec, { toTarget }: Tools): Promise<SaveWorkflowInput> {
  const inputs: SaveWorkflowInput['steps'] = []
  for (const [index, step] of steps.entries()) {
    const target = await toTarget(step.target).catch((error) => {
      if (!(error instanceof MissingReference)) throw error
      throw new MissingReference(['steps', String(index), 'target', ...error.path], error.message)
    })
    inputs.push({ ...step, target })
  }
  return { name, steps: inputs }
}

async function compare(input: SaveWorkflowInput, _: unknown, { context: { client }, onlyReads, isPending }: Tools) {
  const readable = async () => accepted(await client.compareWorkflow({ input }))
  if (onlyReads) return (await readable()).changedFields
  try {
    return (await client.saveWorkflow({ ...input, dryRun: true })).changedFields
  } catch (error) {
    if (!(error instanceof RefusedError)) throw error
    const real = error.userErrors.filter(
      ({ field }) => !isAboutWhatIsToBe(input.steps[Number(field?.[2])] ?? {}, field, isPending),
    )
    if (real.length > 0) throw new RefusedError(real)
    return (await readable()).changedFields
  }
}

export const workflows: ThingKind<Spec, SaveWorkflowInput> = {
  section: 'workflows',
  kind: 'WORKFLOW',
  keyOf: (name) => name.trim(),
  read,
  toInput,
  compare,
  shownAt({ steps }, field, written) {
    const [, index, ...inStep] = field.split('.')
    if (index === undefined) return steps.map(({ name }) => name)
    const step = withAfter(steps).find(({ name }) => name === written.steps[Number(index)]?.name)
    return step && valueAt(step, inStep.join('.'))
  },
  filePath(path, { steps }) {
    const step = path[0] === 'steps' && steps[Number(path[1])]
    return step ? [...path.slice(0, 2), ...filePath(path.slice(2), step)] : path
  },
  save: async (client, input) => (await client.saveWorkflow(input)).workflow?.id,
  remove: (client, { id }) => client.deleteWorkflow({ id }),
}
