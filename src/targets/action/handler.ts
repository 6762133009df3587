import { refusalOf } from '../../domain/invalid-input.ts'
import { refuse } from '../../domain/refusal.ts'
import { jsonValuesOf } from '../../json.ts'
import type { PreparedTry, TargetHandler } from '../handler.ts'
import { TenantTries } from '../tenant-tries.ts'
import { withLog } from './action-log.ts'
import { parseActionInput } from './actions.ts'
import type { ActionContext } from './define-action.ts'
import { runAction } from './run-action.ts'

export const action: TargetHandler<'ACTION'> = {
  async check(target, { actions }) {
    const action = actions.get(target.name)
    if (!action) refuse('INVALID_INPUT', `No action is named ${target.name}; the actions query lists them.`, ['name'])
    const { error } = await parseActionInput(action, target.input)
    if (error) throw refusalOf(error, ['input'], (name, message) => `${name} does not fit the action: ${message}`)
    return target
  },
  sender({ actions, db }) {
    const tenantTries = new TenantTries(db)
    return {
      prepare({ name, input }, { workId, deliveryId, fire, step }) {
        const context = {
          deliveryId,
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
