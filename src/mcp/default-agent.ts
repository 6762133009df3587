import { type Client, CronfireError } from '../client/index.ts'

type Named = { id: string; name: string }

const AGENTS = '{ viewer { id name tenant { id } } sharedAgents { id name } }'

/** The caller, unless it is a tenant's model: that seldom runs its own prompts, and leaves them to a shared agent. */
export async function defaultAgentId(client: Client): Promise<string> {
  const { viewer, sharedAgents } = await client.request<{
    viewer: Named & { tenant: object | null }
    sharedAgents: Named[]
  }>(AGENTS)
  const [shared, another] = viewer.tenant ? sharedAgents : []
  if (!another) return (shared ?? viewer).id
  const choices = sharedAgents.map(({ id, name }) => `${name} (${id})`).join(', ')
  throw new CronfireError('INVALID_INPUT', `Several agents can run this. Give the agentId of one: ${choices}.`)
}
