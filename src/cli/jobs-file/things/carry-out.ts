import { RefusedError } from '../../../client/index.ts'
import type { Context } from '../../context.ts'
import { nextFile, type Owner, PIPE } from '../owner.ts'
import type { StoredThing } from './index.ts'
import type { ThingStep } from './plan.ts'

/** As for a job: it belongs to the file that makes it, and a named file adopts it. */
function fileAfter({ stored }: ThingStep, owner: Owner): string | undefined {
  return !stored || owner.isNamed
    ? owner.label
    : nextFile(stored.file === PIPE ? undefined : (stored.file ?? undefined), owner)
}

export async function saveThings({ client, terminal }: Context, steps: ThingStep[], owner: Owner): Promise<void> {
  for (const step of steps) {
    const { kind, spec, stored, action, input } = step
    terminal.progress(`Saving ${spec.name}…`)
    const id = action === 'unchanged' ? stored?.id : await kind.save(client, input)
    const file = fileAfter(step, owner)
    if (id && file && file !== stored?.file) await client.assignToFile({ file, ids: [id] })
  }
}

/** Returns those that had to stay, each with the reason. */
export async function removeThings({ client }: Context, things: StoredThing[]): Promise<Map<StoredThing, string>> {
  const kept = new Map<StoredThing, string>()
  for (const thing of things.toReversed()) {
    await thing.kind.remove(client, thing).catch((error) => {
      if (!(error instanceof RefusedError)) throw error
      if (error.code !== 'NOT_FOUND') kept.set(thing, error.userErrors.map(({ message }) => message).join(' '))
    })
  }
  return kept
}
