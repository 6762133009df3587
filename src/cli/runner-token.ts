import { rename, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { type Client, CronfireError, createClient } from '../client/index.ts'
import { agentId, DEFAULT_RUNNER } from './agents.ts'
import { readDataFile } from './context.ts'

const FILE = 'runner-token'

/**
 * The token of the agent named "runner", kept in the data directory. `client` is an admin's.
 * A kept token that still works is used again, because rotating it would lock out a runner that is at work.
 */
export async function localRunnerToken(client: Client, dataDir: string): Promise<string> {
  const id = await agentId(client, DEFAULT_RUNNER)
  const kept = readDataFile(dataDir, FILE)
  if (kept && (await ownerOf(kept, dataDir)) === id) return kept

  const { token } = await client.rotateToken({ id })
  if (!token) throw new Error('The server returned no token for the runner.')
  // Through a new file, so that the mode holds whatever was there before.
  const draft = join(dataDir, `${FILE}.${process.pid}`)
  await writeFile(draft, `${token}\n`, { mode: 0o600 })
  await rename(draft, join(dataDir, FILE))
  return token
}

async function ownerOf(token: string, dataDir: string): Promise<string | undefined> {
  try {
    return (await createClient({ url: readDataFile(dataDir, 'url') ?? '', token }).viewer()).id
  } catch (error) {
    if (error instanceof CronfireError && ['UNAUTHENTICATED', 'BAD_OPTIONS'].includes(error.code)) return undefined
    throw error
  }
}
