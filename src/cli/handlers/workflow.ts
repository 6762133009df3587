import { stringifyJson } from '../../json.ts'
import type { Context } from '../context.ts'
import { WorkflowRowsDocument } from '../generated/graphql.ts'
import { NO_OWNER } from '../jobs-file/owner.ts'
import { readWorkflowFile } from '../jobs-file/read.ts'
import { saveThings } from '../jobs-file/things/carry-out.ts'
import { planThings } from '../jobs-file/things/plan.ts'
import { describeThings } from '../jobs-file/things/report.ts'
import { findWorkflow, workflows } from '../jobs-file/things/workflow.ts'
import { targetConverter } from '../jobs-file/to-input.ts'
import { toYaml } from '../jobs-file/write.ts'
import { fields, table } from '../output/table.ts'
import { bold, dim } from '../output/text.ts'
import { when } from '../output/time.ts'
import { collect } from '../paging.ts'
import { inputName, readInput } from '../read-input.ts'

export async function list({ client, terminal }: Context) {
  const rows = await collect(terminal, async (range) => (await client.request(WorkflowRowsDocument, range)).page)
  terminal.report(rows, () =>
    rows.length === 0
      ? ['No workflows yet. "cronfire workflow save --help" says how to make one.']
      : table(
          rows,
          [
            { title: 'NAME', cell: ({ name }) => name, whenNarrow: 'cut' },
            { title: 'STEPS', cell: ({ steps }) => steps.map(({ name }) => name).join(', '), whenNarrow: 'cut' },
            { title: 'CHANGED', cell: ({ updatedAt }) => when(updatedAt), whenNarrow: 'drop' },
          ],
          terminal.width,
        ),
  )
}

const CONDITIONS = { SUCCEEDED: '', FAILED: ', on a failure', ALWAYS: ', always' }

export async function show({ client, terminal }: Context, name: string, { yaml = false }) {
  if (yaml) {
    const spec = await workflows.read(client, name)
    return terminal.document(terminal.wantsJson ? stringifyJson(spec, undefined, 2) : toYaml(spec))
  }
  const workflow = await findWorkflow(client, name)
  terminal.report(workflow, () => [
    ...fields([
      ['Name', [workflow.name, dim(` (${workflow.id})`)]],
      ['Changed', when(workflow.updatedAt)],
    ]),
    '',
    ...table(
      workflow.steps,
      [
        { title: 'STEP', cell: ({ name }) => name, whenNarrow: 'cut' },
        {
          title: 'AFTER',
          cell: (step) => step.after.join(', ') + CONDITIONS[step.when] || dim('-'),
          whenNarrow: 'cut',
        },
        { title: 'TARGET', cell: ({ target }) => target.description, whenNarrow: 'cut' },
      ],
      terminal.width,
    ),
  ])
}

export async function save(context: Context, path: string, { dryRun = false }) {
  const source = readWorkflowFile(await readInput(context.io, path), inputName(path))
  const tools = { context, directory: '.', toTarget: targetConverter(context, { dryRun }), onlyReads: false }
  const plan = await planThings({ workflows: [source.file], jobs: [] }, NO_OWNER, tools)
  const [step] = plan.steps
  if (!step) throw source.failure(plan.problems.map((problem) => ({ ...problem, path: problem.path.slice(2) })))
  if (!dryRun) await saveThings(context, plan.steps, NO_OWNER)
  const { action, spec, changedFields } = step
  context.terminal.report({ dryRun, name: spec.name, action, changedFields }, () =>
    action === 'unchanged'
      ? [[bold(spec.name), ' is like that already.']]
      : [...describeThings(plan), dryRun ? 'Dry run, nothing written.' : ['Saved ', bold(spec.name)]],
  )
}

export async function remove({ client, terminal }: Context, name: string) {
  const workflow = await findWorkflow(client, name)
  await client.deleteWorkflow({ id: workflow.id })
  terminal.report(workflow, () => [['Deleted ', bold(workflow.name)]])
}
