// The shape of a workflow: which step comes after which. The client checks a jobs file with the same rules.

export interface GraphStep {
  name: string
  after: readonly string[]
  when?: string | null
}

export interface GraphFault {
  index: number
  field: 'name' | 'after' | 'when'
  message: string
}

/** A step that does not say what it comes after comes after the one before it. */
export const withAfter = <Step extends { name: string; after?: string[] | null }>(steps: Step[]) =>
  steps.map((step, index) => {
    const before = steps[index - 1]
    return { ...step, after: [...new Set(step.after ?? (before ? [before.name] : []))] }
  })

/** The names along a cycle, with the first one again at the end. */
function findCycle(steps: readonly GraphStep[]): string[] | undefined {
  const afterOf = new Map(steps.map(({ name, after }) => [name, after]))
  const cleared = new Set<string>()
  function visit(names: Iterable<string>, path: string[]): string[] | undefined {
    for (const name of names) {
      if (cleared.has(name)) continue
      if (path.includes(name)) return [...path.slice(path.indexOf(name)), name]
      const cycle = visit(afterOf.get(name) ?? [], [...path, name])
      if (cycle) return cycle
      cleared.add(name)
    }
    return undefined
  }
  return visit(afterOf.keys(), [])
}

/** All that would keep a step from ever running. */
export function faultsOfGraph(steps: readonly GraphStep[]): GraphFault[] {
  const names = steps.map(({ name }) => name)
  const known = new Set(names)
  const faults: GraphFault[] = []
  steps.forEach(({ name, after, when }, index) => {
    const fault = (field: GraphFault['field'], message: string) => faults.push({ index, field, message })
    if (names.indexOf(name) < index) fault('name', `Two steps are named ${name}.`)
    const unknown = after.filter((other) => !known.has(other))
    if (unknown.length > 0) fault('after', `${name} comes after ${unknown.join(', ')}, but no step has such a name.`)
    if (when === 'FAILED' && after.length === 0) fault('when', `${name} waits for a failure, but comes after no step.`)
  })
  const cycle = known.size === names.length && findCycle(steps)
  if (!cycle) return faults
  const message = `These steps wait for each other, so none could begin: ${cycle.join(' after ')}.`
  return [...faults, { index: names.indexOf(cycle[0] ?? ''), field: 'after', message }]
}

/** The steps that `step` comes after, directly or not, in the workflow's order. */
export function stepsBefore<Step extends GraphStep>(step: GraphStep, steps: readonly Step[]): Step[] {
  if (step.after.length === 0) return []
  const afterOf = new Map(steps.map(({ name, after }) => [name, after]))
  const found = new Set(step.after)
  // A set's iteration takes in what is added meanwhile.
  for (const name of found) for (const earlier of afterOf.get(name) ?? []) found.add(earlier)
  return steps.filter(({ name }) => found.has(name))
}
