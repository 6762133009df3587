import type { Context } from '../../context.ts'
import { mapWithProgress } from '../../paging.ts'
import type { JobSpec } from '../schema.ts'
import { type StoredThing, storedThings, thingKinds } from './index.ts'
import type { Section, SpecOf } from './kind.ts'

const namesIn = (jobs: JobSpec[], workflows: SpecOf<'workflows'>[]): Record<Section, unknown[]> => ({
  calendars: jobs.flatMap(({ except }) => except?.calendars ?? []),
  pools: [...jobs, ...workflows.flatMap(({ steps }) => steps)].map(({ policy }) => policy?.pool),
  channels: [],
  workflows: jobs.map(({ target }) => target.workflow?.name),
})

/** The sections of a file. With `usedBy`, they hold only what those jobs need. */
export async function exportThings(context: Context, usedBy?: JobSpec[]) {
  const stored = await storedThings(context)
  const sections: Partial<Record<Section, object[]>> = {}
  // From the last, which may need those before it.
  for (const kind of thingKinds.toReversed()) {
    const used = usedBy && namesIn(usedBy, (sections.workflows ?? []) as SpecOf<'workflows'>[])[kind.section]
    const keys = new Set(used?.map((name) => typeof name === 'string' && kind.keyOf(name)))
    const things = stored.filter((thing) => thing.kind === kind && (!used || keys.has(kind.keyOf(thing.name))))
    const read = ({ name }: StoredThing) => kind.read(context.client, name)
    if (things.length > 0) sections[kind.section] = await mapWithProgress(context.terminal, 'Exporting', things, read)
  }
  return Object.fromEntries(Object.entries(sections).reverse())
}
