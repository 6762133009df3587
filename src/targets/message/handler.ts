import type { TargetHandler } from '../handler.ts'

/** The message is stored in the fire's own transaction, so nothing is sent. */
export const message: TargetHandler<'MESSAGE'> = { check: (target) => target }
