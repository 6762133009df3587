import type openSubscribers from '../processes/subscribers.ts'
import { call, type Endpoint } from './api.ts'
import { startProcess } from './process.ts'
import type { Scope } from './scope.ts'

interface Subscription {
  count: number
  field: string
  selection: string
  marker: string
}

export async function startSubscribers(scope: Scope, { url, token }: Endpoint, subscription: Subscription) {
  const { count, field, selection, marker } = subscription
  const cursor = await call<string>({ url, token }, '{ eventCursor }')
  const query = `subscription { ${field}(after: ${JSON.stringify(cursor)}) { ${selection} } }`
  const settings = { url, token, count, query, marker }
  return (await startProcess<typeof openSubscribers>(scope, 'processes/subscribers.ts', settings)).remote
}
