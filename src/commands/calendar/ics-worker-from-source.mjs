// Starts the worker when running from source: a test runner's transform does not reach threads.
import { register } from 'tsx/esm/api'

register()
await import('./ics-worker.ts')
