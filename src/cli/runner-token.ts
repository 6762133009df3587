import { rename, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { type Client, CronfireError, createClient } from '../client/index.ts'
import { agentId, DEFAULT_RUNNER } from './agents.ts'
import { readDataFile } from './context.ts'
import { CliError } from './errors.ts'
import { AgentLastSeenDocument } from './generated/graphql.ts'

const FILE = 'runner-token'

/**
 * The token of the agent named "runner", kept in the data directory. `client` is an admin's.
 * A new one is made only for an agent that has never asked for work, because it would lock out a runner that is at work.
 */
export async function localRunnerToken(client: Client, dataDir: string, given = process.env.CRONFIRE_TOKEN) {
  const id = await agentId(client, DEFAULT_RUNNER)
  for (const known of [given, readDataFile(dataDir, FILE)]) {
    if (known && (await ownerOf(known, dataDir)) === id) return known
  }

  const { principals } = await client.request(AgentLastSeenDocument, { name: DEFAULT_RUNNER })
  const lastSeenAt = principals.nodes[0]?.lastSeenAt
  if (lastSeenAt) {
    throw new CliError(
      `The agent "${DEFAULT_RUNNER}" last called at ${lastSeenAt}, and its token is not in ${join(dataDir, FILE)}. ` +
        `Put it there or in CRONFIRE_TOKEN. "cronfire token rotate ${DEFAULT_RUNNER}" makes a new one, and locks out any runner with the old.`,
    )
  }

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
