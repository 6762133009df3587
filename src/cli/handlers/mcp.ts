import { serveMcp } from '../../mcp/index.ts'
import type { Context } from '../context.ts'
import { CliError } from '../errors.ts'

const ADVICE = 'Make one with "cronfire token create NAME --role agent", and put it in CRONFIRE_TOKEN.'

/** A model gets an agent's rights only, so neither the local admin's token nor a person's will do. */
export async function mcp(context: Context) {
  if (!context.io.env.CRONFIRE_TOKEN) throw new CliError("The MCP server needs an agent's token.", ADVICE)
  const { name, role } = await context.client.viewer()
  if (role !== 'AGENT') throw new CliError(`The MCP server needs an agent's token, but ${name} is ${role}.`, ADVICE)
  await serveMcp(context.client)
}
