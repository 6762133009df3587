import type { Backend, DatabaseOptions } from '../backend.ts'
import { startEmbedded } from './bridge.ts'
import { lockDirectory } from './directory-lock.ts'
import { startMaintenance } from './maintenance.ts'

export async function openEmbedded(directory: string, options: Required<DatabaseOptions>): Promise<Backend> {
  const unlock = lockDirectory(directory)
  const backend = await startEmbedded(directory, options.onFatal).catch((error: unknown) => {
    unlock()
    throw error
  })
  const stopMaintenance = startMaintenance(backend.pool, options.maintenanceIntervalMs, options.onError)
  return {
    ...backend,
    close() {
      stopMaintenance()
      return backend.close().finally(unlock)
    },
  }
}
