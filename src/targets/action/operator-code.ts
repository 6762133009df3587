import { AsyncLocalStorage } from 'node:async_hooks'

let trail: AsyncLocalStorage<true> | undefined

/** Only on request, as it makes every promise a little dearer before Node 24. */
export function followOperatorCode(): void {
  trail ??= new AsyncLocalStorage()
}

/** Calls into the operator's actions, so that the timers, sockets and promises that they leave are known as theirs. */
export const asOperatorCode = <T>(call: () => T): T => (trail ? trail.run(true, call) : call())

export const isInOperatorCode = (): boolean => trail?.getStore() ?? false
