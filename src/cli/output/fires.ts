import { stringifyJson } from '../../json.ts'
import type { FireDetailFragment, FireRowFragment, ResultStatus, WorkflowRunStatus } from '../generated/graphql.ts'
import { type Column, type Field, fields, table } from './table.ts'
import { count, cyan, dim, green, type Line, linesOf, red, type Span, yellow } from './text.ts'
import { roughDuration, when } from './time.ts'

interface Outcome {
  status: string
  result?: { status: ResultStatus } | null
  lateResult?: { status: ResultStatus } | null
  workflowRun?: { status: WorkflowRunStatus } | null
}

/** How much of an output is shown where it is not the main thing. */
export const OUTPUT_LINES = 15

const STEPS_WIDTH = 120

const COLOURS: Record<string, typeof red> = {
  SUCCESS: green,
  SUCCEEDED: green,
  PARTIAL: yellow,
  SKIPPED: yellow,
  CANCELLED: yellow,
  FAILED: red,
  TIMEOUT: red,
  UNKNOWN: red,
}

const colourOf = (word: string) => COLOURS[word] ?? cyan

/** The result, or how far the fire has come. One that was handed off has none, so its workflow run speaks. */
export function outcome({ status, result, lateResult, workflowRun }: Outcome): Span {
  if (lateResult) return colourOf(lateResult.status)(`${result ? `${result.status}, ` : ''}late ${lateResult.status}`)
  const word = result?.status ?? workflowRun?.status ?? status
  return colourOf(word)(workflowRun && !result ? `workflow ${word}` : word)
}

/** From the start of the run, so time spent waiting for an agent does not count. */
export function timeRunning({ startedAt, finishedAt, status }: FireRowFragment): string | undefined {
  if (!startedAt || status === 'HANDED_OFF') return undefined
  return roughDuration(Math.max(0, (finishedAt ? Date.parse(finishedAt) : Date.now()) - Date.parse(startedAt)))
}

export function summaryOf({ result, lateResult, delivery, progressNote }: FireRowFragment): string {
  return lateResult?.summary ?? result?.summary ?? delivery.lastError ?? progressNote ?? ''
}

export function fireTable(
  fires: readonly FireRowFragment[],
  width: number,
  { withJob = false, ids = false } = {},
): Line[] {
  const job: Column<FireRowFragment> = { title: 'JOB', cell: (fire) => fire.cronJob.name, whenNarrow: 'cut' }
  const id: Column<FireRowFragment> = { title: 'ID', cell: (fire) => dim(fire.id) }
  const summary: Column<FireRowFragment> = {
    title: 'SUMMARY',
    cell: (fire) => summaryOf(fire) || dim('-'),
    whenNarrow: 'cut',
  }
  return table<FireRowFragment>(
    fires,
    [
      ...(withJob ? [job] : []),
      { title: 'SCHEDULED', cell: scheduled },
      { title: 'RESULT', cell: outcome },
      { title: 'SOURCE', cell: (fire) => fire.result?.source ?? dim('-') },
      { title: 'REASON', cell: (fire) => fire.result?.reason ?? dim('-') },
      { title: 'RAN', cell: (fire) => timeRunning(fire) ?? dim('-') },
      ...(ids ? [id] : [{ ...id, whenNarrow: 'drop' as const }, summary]),
    ],
    width,
  )
}

/** Nobody asked for a monitor's ping outside its schedule, so that is not called manual. */
export const originNote = ({ manual, origin }: FireRowFragment) =>
  manual && (origin === 'PING' ? 'unscheduled' : 'manual')

const scheduled = (fire: FireRowFragment) => [...when(fire.scheduledFor), fire.manual ? ` ${originNote(fire)}` : '']

export function fireDetails(fire: FireDetailFragment, maxOutputLines = Number.POSITIVE_INFINITY): Line[] {
  const { result, delivery } = fire
  const tries = delivery.attempts > 1 ? ` after ${delivery.attempts} tries` : ''
  return fields([
    ['Fire', [fire.id, dim(` of ${fire.cronJob.name}`)]],
    ['Scheduled', scheduled(fire)],
    ['Delivery', delivery.status + tries, delivery.lastError],
    [
      'Result',
      [
        outcome(fire),
        dim(result ? ` (source ${result.source}${result.reason ? `, reason ${result.reason}` : ''})` : ''),
      ],
    ],
    ['Next try', delivery.nextAttemptAt && when(delivery.nextAttemptAt)],
    ['Ran', timeRunning(fire)],
    ['Summary', ...linesOf(result?.summary ?? fire.progressNote ?? '')],
    ['Late report', ...linesOf(fire.lateResult?.summary ?? '')],
    ...outputFields(fire, maxOutputLines),
    ['Steps', ...stepTable(fire)],
    ['Tries', ...tryTable(fire)],
  ])
}

/** The tries of the fire or its steps. A single one says nothing new, unless another is to follow. */
function tryTable({ attempts, result, workflowRun }: FireDetailFragment): Line[] {
  const rows = (workflowRun?.steps ?? [{ name: '', tries: attempts, result }])
    .filter(({ tries, result }) => tries.length > 1 || (!result && tries[0]?.finishedAt))
    .flatMap(({ name, tries }) => tries.map((each) => ({ ...each, name: `${name} ${each.number}`.trim() })))
  const columns: Column<(typeof rows)[number]>[] = [
    { title: 'TRY', cell: ({ name }) => name },
    { title: 'STARTED', cell: ({ startedAt }) => when(startedAt) },
    { title: 'RESULT', cell: ({ status }) => colourOf(status ?? '')(status ?? 'RUNNING') },
    { title: 'ERROR', cell: ({ error }) => error?.trim().split('\n')[0] || dim('-'), whenNarrow: 'cut' },
  ]
  return rows.length > 0 ? table(rows, columns, STEPS_WIDTH) : []
}

function stepTable({ workflowRun }: FireDetailFragment): Line[] {
  type Step = NonNullable<typeof workflowRun>['steps'][number]
  const ran = ({ startedAt, finishedAt }: Step) =>
    startedAt && roughDuration(Math.max(0, (finishedAt ? Date.parse(finishedAt) : Date.now()) - Date.parse(startedAt)))
  const summary = ({ result, lastError, keptFrom }: Step) =>
    keptFrom ? 'kept from an earlier run' : (result?.summary ?? lastError)?.trim().split('\n')[0]
  const columns: Column<Step>[] = [
    { title: 'NAME', cell: ({ name }) => name },
    { title: 'STATUS', cell: ({ status }) => colourOf(status)(status) },
    { title: 'TRIES', cell: ({ attempts }) => String(attempts) },
    { title: 'RAN', cell: (step) => ran(step) || dim('-') },
    { title: 'SUMMARY', cell: (step) => summary(step) || dim('-'), whenNarrow: 'cut' },
  ]
  return workflowRun ? table(workflowRun.steps, columns, STEPS_WIDTH) : []
}

function outputFields({ id, result, lateResult }: FireDetailFragment, maxLines: number): Field[] {
  const field = (label: string, value: unknown): Field => {
    const lines = value == null ? [] : linesOf(typeof value === 'string' ? value : stringifyJson(value, undefined, 2))
    const hidden = lines.length - maxLines
    // A blank line of the output is kept as one.
    const shown = lines.slice(-maxLines).map((line) => (lines.length > 1 ? [line] : line))
    return [label, hidden > 0 && dim(`(${count(hidden, 'earlier line')}: cronfire show ${id})`), ...shown]
  }
  return [
    ...partsOf(result?.output).map(([label, value]) => field(label, value)),
    ...partsOf(lateResult?.output).map(([label, value]) => field(`Late ${label.toLowerCase()}`, value)),
  ]
}

const COMMAND_OUTPUT = ['exitCode', 'signal', 'stdout', 'stderr', 'data']

/** A command's output is shown by its parts. Any other is shown whole, even if it has a part of the same name. */
function partsOf(output: unknown): [label: string, value: unknown][] {
  const isCommand =
    typeof output === 'object' &&
    output !== null &&
    'stdout' in output &&
    'stderr' in output &&
    Object.keys(output).every((key) => COMMAND_OUTPUT.includes(key))
  if (!isCommand) return [['Output', output]]
  return [
    ['Stdout', output.stdout],
    ['Stderr', output.stderr],
    ['Data', 'data' in output ? output.data : null],
  ]
}
