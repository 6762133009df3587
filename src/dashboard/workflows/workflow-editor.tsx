import '../editor/editor.css'
import { CircleAlert, Plus } from 'lucide-react'
import { type SyntheticEvent, useEffect, useRef, useState } from 'react'
import { Link, useLocation } from 'wouter'
import { spec } from '../../client/definition.ts'
import { type Problem, useAction } from '../api/action.ts'
import { useSteadyQuery } from '../api/live-query.ts'
import { LeaveGuard } from '../editor/leave-guard.tsx'
import { graphql, readFragment } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { EnterToEdit } from '../tenants/owner.tsx'
import { TextField } from '../ui/fields.tsx'
import type { Fields } from '../ui/form.ts'
import { Problems } from '../ui/notice.tsx'
import { Card, Page } from '../ui/page.tsx'
import { Loaded, NotAllowed, NotFound } from '../ui/states.tsx'
import { StepGraph } from './graph.tsx'
import {
  blankStep,
  draftsOf,
  lookOfStep,
  readSteps,
  type SavedStep,
  type StepDraft,
  StepFragment,
  WorkflowQuery,
  without,
} from './step-draft.ts'
import { StepForm } from './step-form.tsx'
import { TRAIL } from './workflows.ts'

const SaveWorkflow = graphql(`
  mutation SaveWorkflow($input: SaveWorkflowInput!) {
    payload: saveWorkflow(input: $input) { workflow { id } userErrors { code field message } }
  }
`)

type Saved = { id: string; name: string; updatedAt: string; steps: readonly SavedStep[] }

export function NewWorkflowPage() {
  return useViewer().mayApprove ? <Editor /> : <NotAllowed>Only admins and editors save workflows.</NotAllowed>
}

export function EditWorkflowPage({ id }: { id: string }) {
  const { mayApprove, isAdmin, tenant } = useViewer()
  // Not from the cache: the form starts from the first answer.
  const result = useSteadyQuery({ query: WorkflowQuery, variables: { id }, requestPolicy: 'network-only' })
  return (
    <Loaded result={result}>
      {({ workflow }) => {
        if (!workflow) return <NotFound what="workflow" />
        if (!(workflow.adminsOnly ? isAdmin : mayApprove))
          return <NotAllowed>Your role may not edit this workflow.</NotAllowed>
        if (workflow.tenant && !tenant) return <EnterToEdit tenantKey={workflow.tenant.key} what="workflow" />
        return <Editor saved={{ ...workflow, steps: readFragment(StepFragment, workflow.steps) }} />
      }}
    </Loaded>
  )
}

/** A problem of a step, by the step's key and the closest of its fields. */
type Placed = Problem & { key?: number; name?: string }

function place(problem: Problem, steps: StepDraft[]): Placed {
  const [, section, index, ...path] = problem.field ?? []
  const step = section === 'steps' ? steps[Number(index)] : undefined
  if (!step) return problem
  const names = Object.keys(step).filter((name) => `${path.join('.')}.`.startsWith(`${name}.`))
  return { ...problem, key: step.key, name: names.sort((a, b) => b.length - a.length)[0] }
}

const FAULTY = { tone: 'danger', icon: CircleAlert, label: 'Needs a change' } as const

function Editor(props: { saved?: Saved }) {
  const [saved] = useState(props.saved)
  const [, navigate] = useLocation()
  const { allowedTargets } = useViewer()
  const usualKind = spec.step.kinds.find((kind) => allowedTargets.includes(kind)) ?? 'WEBHOOK'
  const save = useAction(SaveWorkflow)
  const [name, setName] = useState(saved?.name ?? '')
  const [steps, setSteps] = useState(() => (saved ? draftsOf(saved.steps) : [blankStep([], [], usualKind)]))
  const [opened] = useState({ name, steps })
  const [submitted, setSubmitted] = useState(opened)
  const [chosen, choose] = useState(0)
  const step = steps.find(({ key }) => key === chosen) ?? (steps[0] as StepDraft)
  const ref = useRef<HTMLFormElement>(null)

  const all = save.problems.map((problem) => place(problem, submitted.steps))
  const isEdited = ({ key, name }: Placed) => {
    const [before, now] = [submitted.steps, steps].map((list) => list.find((each) => each.key === key))
    return !now || (name ? Reflect.get(now, name) !== Reflect.get(before ?? {}, name) : now !== before)
  }
  const ofSteps = all.filter((problem) => problem.key !== undefined && !isEdited(problem))
  const ofName = !saved && all.find(({ field }) => field?.[1] === 'name')
  const others = all.filter((problem) => problem.key === undefined && problem !== ofName)
  const labelled = ofSteps.map(({ key, message }) => ({
    message: `${steps.find((each) => each.key === key)?.name || 'A step'}: ${message}`,
  }))

  const firstFaulty = all.find(({ key }) => key !== undefined)?.key
  useEffect(() => {
    if (save.problems.length === 0) return
    if (firstFaulty !== undefined) choose(firstFaulty)
    const frame = requestAnimationFrame(() => {
      const invalid = ref.current?.querySelector<HTMLElement>('[aria-invalid=true]')
      invalid?.closest('details')?.setAttribute('open', '')
      invalid?.focus()
    })
    return () => cancelAnimationFrame(frame)
  }, [save.problems, firstFaulty])

  const form: Fields<StepDraft> = {
    values: step,
    bind: (field) => ({
      name: field,
      value: step[field],
      error: ofSteps.find(({ key, name }) => key === step.key && name === field)?.message,
      onChange: (value) =>
        setSteps((before) => before.map((each) => (each.key === step.key ? { ...each, [field]: value } : each))),
    }),
  }

  function add() {
    const added = blankStep(steps, [step.key], step.target)
    setSteps([...steps, added])
    choose(added.key)
  }

  async function submit(event: SyntheticEvent) {
    event.preventDefault()
    if (save.busy) return
    save.setProblems([])
    setSubmitted({ name, steps })
    const read = readSteps(steps)
    if (read.problems.length > 0) return save.setProblems(read.problems)
    const expected = saved ? { expectedUpdatedAt: saved.updatedAt } : { expectNew: true }
    const done = await save.run({ input: { name, steps: read.steps, ...expected } })
    if (done?.workflow) navigate(`/workflows/${done.workflow.id}`, { replace: true })
  }

  const nodes = steps.map(({ key, name, after, target, when }) => {
    const look = ofSteps.some((problem) => problem.key === key) ? FAULTY : lookOfStep(target, when)
    return { key, name: name || 'Unnamed', after, look }
  })
  const addButton = (
    <button type="button" className="button small" onClick={add}>
      <Plus /> Add step
    </button>
  )
  const back = saved ? `/workflows/${saved.id}` : '/workflows'

  return (
    <Page
      title={saved ? 'Edit workflow' : 'New workflow'}
      trail={saved ? [...TRAIL, { href: back, label: saved.name }] : TRAIL}
      subtitle={saved && 'Runs that have begun keep the steps that they began with.'}
    >
      {/* The browser could check only the step that is on show. */}
      <form ref={ref} className="workflow-editor" noValidate onSubmit={submit}>
        <div className="stack">
          {!saved && (
            <div className="card card-body">
              <TextField
                label="Name of the workflow"
                name="workflow"
                value={name}
                error={ofName && name === submitted.name ? ofName.message : undefined}
                onChange={setName}
              />
            </div>
          )}
          <Card title="Steps" aside={addButton}>
            <StepGraph nodes={nodes} selected={step.key} onSelect={choose} />
          </Card>
        </div>
        <StepForm key={step.key} form={form} steps={steps} onRemove={() => setSteps(without(steps, step))} />
        <div className="editor-footer stack">
          <Problems problems={[...others, ...labelled].slice(0, 3)} />
          <div className="actions">
            <span />
            <Link href={back} className="button">
              Discard
            </Link>
            <button type="submit" className="button primary" disabled={save.busy}>
              Save workflow
            </button>
          </div>
        </div>
        {JSON.stringify({ name, steps }) !== JSON.stringify(opened) && <LeaveGuard />}
      </form>
    </Page>
  )
}
