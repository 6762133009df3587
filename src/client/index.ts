// `cronfire/client`: the typed client and the agent runtime. Nothing here may import the server.
//
// Operations in src/cli/**/*.graphql become typed documents in src/cli/generated/graphql.ts, for `client.request`
// and `client.subscribe`. They may spread the fragments in fragments.graphql. See codegen.ts.

export { ExactNumber, stringifyJson } from '../json.ts'
export { startAgent } from './agent/agent.ts'
export type { Agent, AgentOptions, Handler, HandlerResult, Run } from './agent/types.ts'
export { type Client, createClient } from './client.ts'
export type { ClientOptions, Document } from './connection.ts'
export { accepted, CronfireError, isTransient, RefusedError } from './errors.ts'
export type * from './generated/graphql.ts'
export type { RequestOptions } from './request.ts'
export type { SubscribeOptions } from './subscribe.ts'
