import { useSyncExternalStore } from 'react'

/** A value that lives outside React and that components can follow. */
export function createStore<Value>(initial: Value) {
  let value = initial
  const listeners = new Set<() => void>()
  return {
    get: () => value,
    set(next: Value) {
      value = next
      for (const listener of listeners) listener()
    },
    subscribe(listener: () => void) {
      listeners.add(listener)
      return () => void listeners.delete(listener)
    },
  }
}

export function useStore<Value>(store: ReturnType<typeof createStore<Value>>) {
  return useSyncExternalStore(store.subscribe, store.get)
}
