import { parentPort, workerData } from 'node:worker_threads'
import { storableText } from '../../domain/storable.ts'
import { eventsOf, IcsError } from './ics-events.ts'

try {
  parentPort?.postMessage({ events: eventsOf(workerData.text, workerData.lastYear) })
} catch (error) {
  const message = storableText((error as Error).message, 300)
  parentPort?.postMessage({ flaw: error instanceof IcsError ? message : `cannot be read: ${message}` })
}
