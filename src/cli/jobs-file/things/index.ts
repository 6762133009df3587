import { CronfireError } from '../../../client/index.ts'
import type { Context } from '../../context.ts'
import type { JobsFile } from '../schema.ts'
import { calendars } from './calendar.ts'
import { channels } from './channel.ts'
import type { ThingKind } from './kind.ts'
import { pools } from './pool.ts'
import { workflows } from './workflow.ts'

/** In the order in which they are saved: each may name those before it. They are deleted in the reverse. */
export const thingKinds: ThingKind[] = [calendars, pools, channels, workflows]

/** Every thing of the file, with its place there. */
export const thingsOf = (file: JobsFile) =>
  thingKinds.flatMap((kind) =>
    (file[kind.section] ?? []).map((spec: { name: string }, index) => ({ kind, spec, path: [kind.section, index] })),
  )

export const isForbidden = (error: unknown): boolean => error instanceof CronfireError && error.code === 'FORBIDDEN'

/** The things that the server has. An agent's file holds only jobs, so it gets none. */
export async function storedThings({ client }: Context) {
  const entries = await client.fileEntries().catch((error) => (isForbidden(error) ? [] : Promise.reject(error)))
  return thingKinds.flatMap((kind) =>
    entries
      .filter((entry) => entry.kind === kind.kind)
      .map(({ thingId, name, file }) => ({ kind, id: thingId, name, file })),
  )
}

export type StoredThing = Awaited<ReturnType<typeof storedThings>>[number]
