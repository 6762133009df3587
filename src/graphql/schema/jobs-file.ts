// What `cronfire apply` needs beside the mutations of each kind of thing.
import { assignToFile } from '../../commands/file/assign-to-file.ts'
import { compareJob, compareWorkflow } from '../../commands/file/compare.ts'
import { builder, enumOf } from '../builder.ts'
import { WHOLE_TABLE } from '../field-options.ts'
import type { FileEntry as Entry } from '../finder.ts'
import { CronJobPatch } from './job-mutations.ts'
import { payloadOf } from './refs.ts'
import { WorkflowStepInput } from './step.ts'

const USUAL_ENTRIES = 100

const FileEntryKind = enumOf<Entry['kind']>('FileEntryKind', 'What a jobs file can hold beside jobs.', {
  CALENDAR: '',
  POOL: '',
  CHANNEL: '',
  WORKFLOW: '',
})

const FileEntry = builder.objectRef<Entry>('FileEntry').implement({
  description: 'A named thing that a jobs file can hold.',
  fields: (t) => ({
    thingId: t.exposeID('id'),
    kind: t.expose('kind', { type: FileEntryKind }),
    name: t.exposeString('name'),
    file: t.exposeString('file', {
      nullable: true,
      description: 'The jobs file that it belongs to, and that prunes it.',
    }),
  }),
})

const Comparison = payloadOf<{ changedFields: string[] }>(
  'Comparison',
  'How a stored definition differs from a given one. Secrets are compared by their names only.',
)
builder.objectField(Comparison, 'changedFields', (t) =>
  t.stringList({ resolve: ({ changedFields }) => changedFields ?? [] }),
)

const CompareCronJobInput = builder.inputType('CompareCronJobInput', {
  description: 'A stored job, and the update to hold it against.',
  fields: (t) => ({ id: t.id({ required: true }), patch: t.field({ type: CronJobPatch, required: true }) }),
})

const CompareWorkflowInput = builder.inputType('CompareWorkflowInput', {
  description: 'The name of a stored workflow, and the steps to hold it against.',
  fields: (t) => ({
    name: t.string({ required: true }),
    steps: t.field({ type: [WorkflowStepInput], required: true }),
  }),
})

builder.queryFields((t) => ({
  fileEntries: t.field({
    type: [FileEntry],
    items: USUAL_ENTRIES,
    cost: WHOLE_TABLE,
    access: 'editors',
    description: "The caller's calendars, pools, workflows and, for an admin, channels, by name.",
    resolve: (_, __, { find }) => find.fileEntries(),
  }),
  compareCronJob: t.field({
    type: Comparison,
    access: 'editors',
    description: 'What a patch would change. Unlike a dry run, it needs no admin for a command.',
    args: { input: t.arg({ type: CompareCronJobInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ changedFields: await compareJob(caller, input) }),
  }),
  compareWorkflow: t.field({
    type: Comparison,
    access: 'editors',
    description: 'What saving these steps would change. Unlike a dry run, it needs no admin for a command.',
    args: { input: t.arg({ type: CompareWorkflowInput, required: true }) },
    resolve: async (_, { input }, { caller }) => ({ changedFields: await compareWorkflow(caller, input) }),
  }),
}))

const AssignToFileInput = builder.inputType('AssignToFileInput', {
  fields: (t) => ({
    file: t.string({ required: true, description: 'Its label, as `file:NAME`.' }),
    ids: t.idList({ required: true, description: 'Each a `thingId` of `fileEntries`.' }),
  }),
})

const AssignToFilePayload = payloadOf('AssignToFilePayload', 'Whether the things were assigned.')

builder.mutationField('assignToFile', (t) =>
  t.field({
    type: AssignToFilePayload,
    access: 'editors',
    description: 'Says which jobs file these things belong to.',
    args: { input: t.arg({ type: AssignToFileInput, required: true }) },
    async resolve(_, { input }, { caller }) {
      await assignToFile(caller, input)
      return {}
    },
  }),
)
