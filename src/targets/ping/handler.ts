import type { TargetHandler } from '../handler.ts'

/** The work runs elsewhere, so nothing is sent. Its rules are in domain/call. */
export const ping: TargetHandler<'PING'> = { check: (target) => target }
