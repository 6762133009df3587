import { z } from 'zod'
import { field, fieldsOf } from './field.ts'
import { integer, labels, MAX_INT, text, verbatim } from './values.ts'

/** What a job has beside its schedule, target and policy. Each of these is a column. */
export const job = z.object({
  name: field('text', text(255), {
    label: 'Name',
    file: { description: 'Without it, the key.', optional: true },
    editor: { placeholder: 'Nightly backup' },
  }),
  description: field(
    'prose',
    verbatim(2000).transform((typed) => typed.trim() || null),
    {
      label: 'Description',
      default: null,
      description: 'Free text for people. Viewers can read it.',
      mcp: 'What the job is for, for the people who will find it later',
      editor: { hint: 'Optional. What it is for, or whom to ask about it.' },
    },
  ),
  dedupeKey: field('text', text(255), {
    label: 'Dedupe key',
    default: null,
    api: { input: 'If a live job has this key and the same definition, that job is returned.' },
    file: { name: 'key' },
    mcp: 'A key of your choice. Creating the same job again returns the first.',
    editor: { placeholder: 'None', hint: 'No two live jobs share one.' },
  }),
  labels: field('labels', labels, {
    label: 'Labels',
    default: [],
    editor: {
      placeholder: 'billing, production',
      hint: 'Optional, with commas between them. Quote one that has a comma: "Acme, Inc."',
    },
  }),
  maxRuns: field('integer', integer(1, MAX_INT), {
    label: 'Run limit',
    default: null,
    editor: { placeholder: 'None', hint: 'The job completes after this many runs.' },
  }),
  expiresAt: field('instant', z.date(), { label: 'Expires', default: null }),
  templates: field('boolean', z.boolean(), {
    label: 'References',
    default: false,
    description: 'Fills in {{ references }} in the target, such as {{ fire.date }}. Without it, braces are plain text.',
    file: { description: 'Fills in {{ references }} in the target, such as {{ fire.date }}.' },
    mcp: 'Fills in {{ fire.date }}, {{ fire.scheduledFor }}, {{ fire.id }}, {{ previous.scheduledFor }} and {{ previousResult.output.PATH }} in the target',
    editor: { label: 'Fill in {{ references }}' },
  }),
})

export type JobFields = z.output<typeof job>

export const jobFields = fieldsOf(job)
