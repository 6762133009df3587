import { createStore } from './store.ts'

const KEY = 'cronfire.tenant'

/** The tenant that a person of the service works in. Each tab has its own. `lost` is one that the server turned away. */
export const chosenTenant = createStore<{ key: string | null; lost?: string }>({ key: sessionStorage.getItem(KEY) })

export function chooseTenant(key: string | null, lost?: string) {
  if (key === null) sessionStorage.removeItem(KEY)
  else sessionStorage.setItem(KEY, key)
  chosenTenant.set({ key, lost })
}
