import type { Context } from '../context.ts'

/** A command gets the context, its arguments, then its options. It may return an exit code. */
type Handler = (context: Context, ...args: never[]) => unknown

/** Makes an action of a module's export, and imports the module only when the action runs. */
export type Lazy = <Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Handler>>,
  name: Name,
) => (...args: unknown[]) => Promise<void>
