// The named things that a file holds beside its jobs. Each kind says how it is written, read, compared and saved.
import type { Client } from '../../../client/index.ts'
import type { Context } from '../../context.ts'
import type { FileEntryKind } from '../../generated/graphql.ts'
import type { Path } from '../problem.ts'
import type { JobsFile } from '../schema.ts'
import type { IsPending, TargetConverter } from '../to-input.ts'

export type Section = 'calendars' | 'pools' | 'channels' | 'workflows'

export type SpecOf<S extends Section> = NonNullable<JobsFile[S]>[number]

export interface Tools {
  context: Context
  /** Where the file's own paths start. */
  directory: string
  toTarget: TargetConverter
  /** Only what can be read is compared, so neither secrets nor the right to save are needed. */
  onlyReads: boolean
  isPending: IsPending
}

export interface ThingKind<Spec extends { name: string } = { name: string }, Input = unknown> {
  section: Section
  kind: FileEntryKind
  /** What two names have in common if they name the same thing. */
  keyOf(name: string): string
  /** The stored thing, as a file would write it. */
  read(client: Client, name: string): Promise<Spec>
  toInput(spec: Spec, tools: Tools): Input | Promise<Input>
  /** Refuses what a save would, and returns the fields that it would change in `stored`. */
  compare(input: Input, stored: Spec | undefined, tools: Tools): Promise<string[]>
  /** A changed field's value, to be shown. `written` is the file's side, by whose positions `field` goes. */
  shownAt?(spec: Spec, field: string, written: Spec): unknown
  /** From a path in the API's input to the same place in the file, where they differ. */
  filePath?(apiPath: string[], spec: Spec): Path
  /** Returns its id. */
  save(client: Client, input: Input): Promise<string | undefined>
  remove(client: Client, thing: { id: string; name: string }): Promise<unknown>
}

export const nounOf = ({ kind }: Pick<ThingKind, 'kind'>): string => kind.toLowerCase()

export const inAnyCase = (name: string): string => name.trim().toLowerCase()

export const unlessEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined)
