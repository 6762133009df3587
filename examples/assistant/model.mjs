// The MCP host of one user's model. Give the model `listTools()`, and pass its calls on.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'

export async function connectModel({ url, token }) {
  const mcp = new Client({ name: 'assistant', version: '1.0.0' }, { versionNegotiation: { mode: 'auto' } })
  const requestInit = { headers: { authorization: `Bearer ${token}` } }
  await mcp.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }))
  return {
    listTools: () => mcp.listTools(),
    async call(name, input = {}) {
      const { isError, content, structuredContent } = await mcp.callTool({ name, arguments: input })
      return isError ? JSON.parse(content[0].text) : structuredContent
    },
    close: () => mcp.close(),
  }
}
