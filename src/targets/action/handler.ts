import type { ActionTarget } from '../../domain/job/target.ts'
import { jsonValuesOf } from '../../json.ts'
import type { TargetHandler } from '../handler.ts'
import type { ActionContext } from './define-action.ts'
import { runAction } from './run-action.ts'

export const action: TargetHandler<ActionTarget> = {
  sender: ({ actions }) => ({
    prepare({ name, input }, { deliveryId, fire, step }) {
      const context = {
        deliveryId,
        fireId: fire.id,
        cronJobId: fire.cronJobId,
        scheduledFor: fire.scheduledFor,
        steps: jsonValuesOf(step?.outputs ?? {}) as ActionContext['steps'],
        workflowInput: jsonValuesOf(step?.input),
      }
      return {
        bytes: 0,
        send(progress) {
          const registered = actions.get(name)
          if (registered) return runAction(registered, input, { ...context, progress })
          return { outcome: Promise.resolve({ kind: 'unavailable', error: `no action is named ${name}` }), abort() {} }
        },
      }
    },
    isSafeToRepeat: ({ name }) => actions.get(name)?.safeToRepeat ?? false,
  }),
}
