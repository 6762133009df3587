import type { CallToolResult, McpServer, ToolAnnotations } from '@modelcontextprotocol/server'
import { z } from 'zod'
import { type Client, CronfireError, stringifyJson } from '../client/index.ts'
import { jsonValuesOf } from '../json.ts'

interface ToolDefinition<Shape extends z.ZodRawShape> {
  name: string
  description: string
  annotations: ToolAnnotations
  input: Shape
  output: z.ZodRawShape
  run(client: Client, input: z.output<z.ZodObject<Shape>>): Promise<unknown>
}

export type Tool = (server: McpServer, client: Client) => void

export function defineTool<Shape extends z.ZodRawShape>(definition: ToolDefinition<Shape>): Tool {
  const { name, description, annotations, input, output, run } = definition
  // Strict, because a misspelt argument that is dropped in silence makes a job other than the one meant.
  const inputSchema: z.ZodType = z.strictObject(input)
  const outputSchema = z.looseObject(output)
  return (server, client) => {
    server.registerTool(name, { description, annotations, inputSchema, outputSchema }, async (args) => {
      try {
        const value = await run(client, args as z.output<z.ZodObject<Shape>>)
        return { ...reply(value), structuredContent: jsonValuesOf(value) as Record<string, unknown> }
      } catch (error) {
        if (!(error instanceof CronfireError)) throw error
        return { ...reply({ error: error.code, message: error.message }), isError: true }
      }
    })
  }
}

function reply(value: unknown): CallToolResult {
  return { content: [{ type: 'text', text: stringifyJson(value) }] }
}
