import { type Client, CronfireError } from '../client/index.ts'
import { CliError } from './errors.ts'
import { isId } from './find.ts'
import { shellWord } from './output/text.ts'

/** The agent that runs commands unless another is named. It is made on first use. */
export const DEFAULT_RUNNER = 'runner'

/** By name or id. An agent cannot list the others, so it finds only itself and the shared ones. */
export async function findAgent(client: Client, reference: string): Promise<{ id: string } | undefined> {
  if (isId('usr', reference)) return { id: reference }
  const viewer = await client.viewer()
  if (viewer.role === 'AGENT' && viewer.name === reference) return viewer
  const nodes = await agentsNamed(client, reference, viewer.role === 'AGENT')
  // Two first uses may each have made a runner. All then settle on the oldest.
  if (reference === DEFAULT_RUNNER) return nodes.at(-1)
  if (nodes.length > 1) {
    throw new CliError(`Several agents are named "${reference}".`, 'Give an id from "cronfire token list".')
  }
  return nodes[0]
}

/** A tenant's own agent comes before a shared one. */
async function agentsNamed(client: Client, name: string, asAgent: boolean) {
  async function own() {
    const { nodes } = await client.principals({ role: 'AGENT', name, last: 3 })
    return nodes.length > 1 && (await client.tenant()) ? nodes.filter(({ shared }) => !shared) : nodes
  }
  const shared = async () => (await client.sharedAgents()).filter((agent) => agent.name === name.trim())
  const [first, second] = asAgent ? [shared, own] : [own, shared]
  const found = await first()
  return found.length > 0 ? found : second()
}

/** The agent's name if that leads to it, else its id. */
export async function agentReference(client: Client, { id, name }: { id: string; name: string }): Promise<string> {
  try {
    return (await findAgent(client, name))?.id === id ? name : id
  } catch (error) {
    if (error instanceof CliError || (error instanceof CronfireError && error.code === 'FORBIDDEN')) return id
    throw error
  }
}

export async function agentId(client: Client, reference: string): Promise<string> {
  const agent = await findAgent(client, reference)
  if (agent) return agent.id
  const tenant = await client.tenant()
  if (tenant) {
    const advice = reference === DEFAULT_RUNNER ? ' A tenant runs no commands, and a prompt must name its agent.' : ''
    throw new CliError(`No agent of ${tenant.key}, and no shared one, is named "${reference}".${advice}`)
  }
  if (reference !== DEFAULT_RUNNER) {
    const command = `cronfire token create ${shellWord(reference)} --role agent`
    throw new CliError(`No agent is named "${reference}". Make it with: ${command}`)
  }
  await client.createPrincipal({ name: DEFAULT_RUNNER, role: 'AGENT' })
  return agentId(client, reference)
}
