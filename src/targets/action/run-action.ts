import { inspect } from 'node:util'
import { z } from 'zod'
import { flawInJson, isTooLarge, storableText } from '../../domain/storable.ts'
import type { Attempt } from '../../domain/task/attempt.ts'
import { SECOND } from '../../domain/time.ts'
import { parseJson, stringifyJson } from '../../json.ts'
import type { Sending } from '../handler.ts'
import { type Action, parseActionInput } from './actions.ts'
import type { ActionContext } from './define-action.ts'
import { asOperatorCode } from './operator-code.ts'

const MAX_DETAIL_LENGTH = 2000

/** The work was done, so an output that cannot be stored must not turn it into a failure. */
function success(returned: unknown): Attempt {
  const dropped = (flaw: string): Attempt => ({ kind: 'success', summary: `its output ${flaw}`, output: null })
  try {
    const output = parseJson(stringifyJson(returned) ?? 'null')
    const flaw = isTooLarge(output) ? 'is too large to keep' : flawInJson(output)
    return flaw ? dropped(flaw) : { kind: 'success', summary: '', output }
  } catch {
    return dropped('is not JSON')
  }
}

async function run(action: Action, input: unknown, context: ActionContext): Promise<Attempt> {
  try {
    const parsed = await parseActionInput(action, input)
    if (parsed.success) return success(await action.run(parsed.data, context))
    const detail = storableText(z.prettifyError(parsed.error), MAX_DETAIL_LENGTH)
    return { kind: 'invalid', error: `action ${action.name}`, detail }
  } catch (thrown) {
    // A message may quote the input, so it goes where only readers of content see it.
    const message = thrown instanceof Error ? thrown.message : inspect(thrown)
    const kind = action.safeToRepeat ? 'retry' : 'failed'
    return { kind, error: `action ${action.name} threw`, detail: storableText(String(message), MAX_DETAIL_LENGTH) }
  }
}

/** Ends at the action's timeout or on abort, whether or not the action heeds its signal. */
export function runAction(action: Action, input: unknown, context: Omit<ActionContext, 'signal'>): Sending {
  const controller = new AbortController()
  // The signal's listeners are the action's.
  const abort = (reason?: Error) => asOperatorCode(() => controller.abort(reason))
  const timer = setTimeout(
    () => abort(new DOMException('The action timed out', 'TimeoutError')),
    action.timeoutSeconds * SECOND,
  )
  const outcome = new Promise<Attempt>((resolve) => {
    const error = `action ${action.name} did not end within ${action.timeoutSeconds} s`
    controller.signal.addEventListener('abort', () => resolve({ kind: 'timeout', error }))
    void asOperatorCode(() => run(action, input, { ...context, signal: controller.signal })).then(resolve)
  })
  return { outcome: outcome.finally(() => clearTimeout(timer)), abort: () => abort() }
}
