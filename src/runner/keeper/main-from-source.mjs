// Starts the keeper when running from source: a test runner's transform does not reach other processes.
import { register } from 'tsx/esm/api'

register()
await import('./main.ts')
