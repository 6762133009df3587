import { writeFileSync } from 'node:fs'
import { stringify } from 'yaml'
import { startOperator } from './operator.ts'
import { tempFile } from './terminal.ts'

export const job = (key, more = {}) => ({
  key,
  schedule: { every: '1h' },
  target: { message: { conversationId: 'c', text: 't' } },
  ...more,
})

export async function startWithFile(serverOptions = {}) {
  const operator = await startOperator(serverOptions)
  const path = tempFile('jobs.yaml', '')
  return {
    ...operator,
    /** Writes the jobs into the one file, and returns its path. */
    file(...jobs) {
      writeFileSync(path, stringify({ jobs }, { aliasDuplicateObjects: false }))
      return path
    },
    live: async () =>
      Object.fromEntries((await operator.json('list -s active,firing,paused')).map(({ name, id }) => [name, id])),
  }
}
