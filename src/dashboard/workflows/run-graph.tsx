import { Hourglass } from 'lucide-react'
import { Link } from 'wouter'
import { OUTCOMES, RUN_LOOKS } from '../fires/outcome.ts'
import { LastError, Report, Step } from '../fires/step.tsx'
import { hasTriesToShow, Tries } from '../fires/tries.tsx'
import type { RunGraph_StepFragment as RunStep, WorkflowStepStatus } from '../generated/graphql.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import type { Look } from '../ui/badge.tsx'
import { between, plural } from '../ui/format.ts'
import { StepGraph } from './graph.tsx'

const StepFragment = graphql(`
  fragment RunGraph_step on WorkflowRunStep {
    name
    after
    when
    status
    startedAt
    finishedAt
    attempts
    tries { ...Tries_attempt }
    lastError
    progressNote
    keptFrom { id }
    target { description }
    result { status ...Report_result }
    lateResult { status ...Report_result }
  }
`)

const LOOKS: Record<WorkflowStepStatus, Look> = {
  ...RUN_LOOKS,
  WAITING: { label: 'Waiting', tone: 'neutral', icon: Hourglass },
  SKIPPED: OUTCOMES.SKIPPED,
}

function lookOf({ status, result, keptFrom }: RunStep): Look {
  if (keptFrom) return { ...LOOKS.SUCCEEDED, label: 'Kept' }
  const isMoreExact = result && (status === 'SUCCEEDED' || (status === 'FAILED' && result.status !== 'SKIPPED'))
  return isMoreExact ? OUTCOMES[result.status] : LOOKS[status]
}

/** Until a step is chosen, the one that most wants looking at. */
const mostTelling = (steps: readonly RunStep[]) =>
  ['FAILED', 'RUNNING', 'PENDING', 'CANCELLED']
    .map((wanted) => steps.find(({ status }) => status === wanted))
    .find(Boolean) ?? steps.findLast(({ status }) => status === 'SUCCEEDED')

/** A step, with the fire in whose run it did its work. */
export type Chosen = { name: string; keptFromId?: string }

type RunGraphProps = {
  steps: FragmentType<typeof StepFragment>[]
  chosen?: Chosen
  onChoose: (chosen?: Chosen) => void
}

export function RunGraph({ chosen, onChoose, ...props }: RunGraphProps) {
  const steps = readFragment(StepFragment, props.steps)
  const named = (wanted?: string) => steps.find(({ name }) => name === wanted)
  const step = named(chosen?.name) ?? mostTelling(steps)
  const choose = (name: string) =>
    onChoose(name === chosen?.name ? undefined : { name, keptFromId: named(name)?.keptFrom?.id })
  const nodes = steps.map((each) => ({ key: each.name, name: each.name, after: each.after, look: lookOf(each) }))
  return (
    <>
      <StepGraph nodes={nodes} selected={step?.name} onSelect={choose} />
      {step && <StepDetails key={step.name} step={step} />}
    </>
  )
}

const CONDITIONS = { SUCCEEDED: 'After', FAILED: 'After a failure of', ALWAYS: 'Always after' }

function StepDetails({ step }: { step: RunStep }) {
  const { name, after, target, result, lateResult, keptFrom, startedAt, finishedAt, attempts } = step
  return (
    <ol className="timeline">
      <Step name={name} look={lookOf(step)} at={finishedAt ?? startedAt}>
        <p>
          {target.description}
          {after.length > 0 && ` · ${CONDITIONS[step.when]} ${after.join(', ')}`}
          {attempts > 1 && ` · ${plural(attempts, 'attempt')}`}
          {startedAt && finishedAt && ` · ${between(startedAt, finishedAt)}`}
        </p>
        {keptFrom && (
          <p>
            It succeeded in <Link href={`/fires/${keptFrom.id}`}>an earlier run</Link>, and did not run again.
          </p>
        )}
        {!result && step.progressNote && <p>{step.progressNote}</p>}
        {result ? <Report result={result} /> : <LastError error={step.lastError} />}
        {hasTriesToShow(step, Boolean(result)) && (
          <details>
            <summary>Tries</summary>
            <Tries tries={step.tries} />
          </details>
        )}
      </Step>
      {lateResult && (
        <Step name="Late report" look={OUTCOMES[lateResult.status]}>
          <Report result={lateResult} />
        </Step>
      )}
    </ol>
  )
}
