import { refuse } from '../../domain/refusal.ts'
import { jobListing } from '../../store/listings.ts'
import { builder } from '../builder.ts'
import { clamped, WHOLE_TABLE } from '../field-options.ts'
import type { LabelCount as Shape } from '../finder.ts'
import { CronJobFilter } from './job.ts'
import { checkedId } from './refs.ts'

const USUAL_LABELS = 100
const MAX_LABELS = 1000

const LabelCount = builder.objectRef<Shape>('LabelCount').implement({
  description: 'A label, and how many jobs have it.',
  fields: (t) => ({ label: t.exposeString('label'), count: t.exposeInt('count') }),
})

const LabelList = builder.objectRef<{ labels: Shape[]; totalCount: number }>('LabelList').implement({
  description: 'The most used labels.',
  fields: (t) => ({
    nodes: t.expose('labels', { type: [LabelCount], items: 'parentSize' }),
    totalCount: t.exposeInt('totalCount', { description: 'How many labels match, also beyond `first`.' }),
  }),
})

builder.queryField('labels', (t) =>
  t.field({
    type: LabelList,
    access: 'everyone',
    description: 'The labels of the jobs that `cronJobs` would list, the most used first.',
    args: {
      filter: t.arg({ type: CronJobFilter }),
      search: t.arg.string({ description: 'The label contains this, in any letter case.' }),
      first: t.arg.int({ description: `${USUAL_LABELS} by default, ${MAX_LABELS} at most.` }),
    },
    cost: WHOLE_TABLE,
    size: ({ first }) => clamped(first, MAX_LABELS, USUAL_LABELS),
    resolve(_, { filter, search, first }, { find, now }) {
      checkedId(filter?.agentId, 'Principal', 'filter', 'agentId')
      const limit = first ?? USUAL_LABELS
      if (limit < 0 || limit > MAX_LABELS) refuse('INVALID_INPUT', `first must be from 0 to ${MAX_LABELS}.`, ['first'])
      return find.labels(jobListing(filter ?? {}, now), search?.trim() ?? '', limit)
    },
  }),
)
