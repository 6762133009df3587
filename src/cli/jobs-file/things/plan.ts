import { RefusedError } from '../../../client/index.ts'
import { mapWithProgress } from '../../paging.ts'
import type { Owner } from '../owner.ts'
import type { Path, Problem } from '../problem.ts'
import type { JobsFile } from '../schema.ts'
import { type IsPending, MissingReference } from '../to-input.ts'
import { isForbidden, type StoredThing, storedThings, thingsOf } from './index.ts'
import type { ThingKind, Tools } from './kind.ts'

type Thing = ReturnType<typeof thingsOf>[number]

export interface ThingStep extends Thing {
  action: 'create' | 'update' | 'unchanged'
  input: unknown
  changedFields: string[]
  stored?: StoredThing
  /** What is stored, as a file would write it. */
  before?: { name: string }
}

export interface ThingsPlan {
  steps: ThingStep[]
  /** The file's own things that it no longer lists. */
  removed: StoredThing[]
  /** Those that this token may not read. */
  uncompared: Thing[]
  isPending: IsPending
  problems: Problem[]
}

const identityOf = (kind: ThingKind, name: string) => `${kind.section} ${kind.keyOf(name)}`

/** Refusals, whether the server's or those of an offline check, as problems at their places in the file. */
export function problemsOf(
  errors: readonly { field?: string[] | null; message: string }[],
  { kind, spec, path }: Thing,
) {
  return errors.map(({ field, message }): Problem => {
    const inInput = (field?.[0] === 'input' ? field.slice(1) : field) ?? []
    const inThing: Path = kind.filePath?.(inInput, spec) ?? inInput
    return { path: [...path, ...inThing], message }
  })
}

/** What each thing of the file needs. Nothing has been written. */
export async function planThings(file: JobsFile, owner: Owner, given: Omit<Tools, 'isPending'>): Promise<ThingsPlan> {
  const { client, terminal } = given.context
  const things = thingsOf(file)
  const existing = new Map((await storedThings(given.context)).map((each) => [identityOf(each.kind, each.name), each]))
  const listed = new Set(things.map(({ kind, spec }) => identityOf(kind, spec.name)))
  const isPending: IsPending = (section, name) => {
    const kind = things.find((thing) => thing.kind.section === section)?.kind
    return (
      kind !== undefined && name != null && listed.has(identityOf(kind, name)) && !existing.has(identityOf(kind, name))
    )
  }
  const tools = { ...given, isPending }
  const plan: ThingsPlan = { steps: [], removed: [], uncompared: [], isPending, problems: [] }

  async function stepFor(thing: Thing): Promise<ThingStep> {
    const { kind, spec } = thing
    const stored = existing.get(identityOf(kind, spec.name))
    const before = stored && (await kind.read(client, stored.name))
    const input = await kind.toInput(spec, tools)
    const changedFields = await kind.compare(input, before, tools)
    const action = !stored ? 'create' : changedFields.length > 0 ? 'update' : 'unchanged'
    return { ...thing, action, input, changedFields, stored, before }
  }

  const steps = await mapWithProgress(terminal, 'Comparing', things, (thing) =>
    stepFor(thing).catch((error) => {
      if (given.onlyReads && thing.kind.section === 'channels' && isForbidden(error)) plan.uncompared.push(thing)
      else if (error instanceof RefusedError) plan.problems.push(...problemsOf(error.userErrors, thing))
      else if (error instanceof MissingReference) {
        plan.problems.push({ path: [...thing.path, ...error.path], message: error.message })
      } else throw error
      return undefined
    }),
  )
  plan.steps = steps.filter((step) => step !== undefined)
  plan.removed = [...existing].flatMap(([key, each]) => (each.file === owner.label && !listed.has(key) ? each : []))
  return plan
}
