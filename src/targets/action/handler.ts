import { refusalOf } from '../../domain/invalid-input.ts'
import { refuse } from '../../domain/refusal.ts'
import { jsonValuesOf, stringifyJson } from '../../json.ts'
import type { PreparedTry, TargetHandler } from '../handler.ts'
import { TenantTries } from '../tenant-tries.ts'
import { withLog } from './action-log.ts'
import { parseActionInput } from './actions.ts'
import type { ActionContext } from './define-action.ts'
import { runAction } from './run-action.ts'

function awaitsValue(input: unknown, path: PropertyKey[]): boolean {
  const value = path.reduce((part, key) => (typeof part === 'object' && part ? Reflect.get(part, key) : part), input)
  return stringifyJson(value ?? null).includes('{{')
}

export const action: TargetHandler<'ACTION'> = {
  async check(target, { actions, templates }) {
    const action = actions.get(target.name)
    if (!action) refuse('INVALID_INPUT', `No action is named ${target.name}; the actions query lists them.`, ['name'])
    const { error } = await parseActionInput(action, target.input)
    // What a reference stands for is checked when the action runs.
    const issues = error?.issues.filter(({ path }) => !templates || !awaitsValue(target.input, path)) ?? []
    if (issues.length > 0)
      throw refusalOf({ issues }, ['input'], (name, message) => `${name} does not fit the action: ${message}`)
    return target
  },
  sender({ actions, db }) {
    const tenantTries = new TenantTries(db)
    return {
      prepare({ name, input }, { workId, deliveryId, fire, step, traceparent }) {
        const context = {
          deliveryId,
          ...(traceparent && { traceparent }),
          fireId: fire.id,
          cronJobId: fire.cronJobId,
          scheduledFor: fire.scheduledFor,
          steps: jsonValuesOf(step?.outputs ?? {}) as ActionContext['steps'],
          workflowInput: jsonValuesOf(step?.input),
        }
        const tryOf = (more: Pick<ActionContext, 'tenant'>): PreparedTry => ({
          bytes: 0,
          send(progress) {
            const registered = actions.get(name)
            if (registered) {
              return withLog(db, workId, progress, (log) =>
                runAction(registered, input, { ...context, ...more, progress, log }),
              )
            }
            return {
              outcome: Promise.resolve({ kind: 'unavailable', error: `no action is named ${name}` }),
              abort() {},
            }
          },
        })
        return fire.tenantId ? tenantTries.prepare(fire.tenantId, 0, ({ key }) => tryOf({ tenant: key })) : tryOf({})
      },
      isSafeToRepeat: ({ name }) => actions.get(name)?.safeToRepeat ?? false,
    }
  },
}
