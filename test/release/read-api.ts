// Reads all that a server shows, with selections that are made from the released schema.
import { getNamedType, isInterfaceType, isLeafType } from 'graphql'
import { released } from './versions.ts'

const { schema } = released
const roots = schema.getQueryType().getFields()

/** A server words or judges these at each read, so they may differ though nothing stored has. */
const DERIVED = ['description', 'diagnosis', 'availableActions']
/** Cursors are opaque: they have to work, and need not look the same. */
const PAGING = ['edges', 'pageInfo']

const isEntity = (type) => type.getInterfaces?.().some(({ name }) => name === 'Node')

/** Every field of `type`. Of a linked entity, which is read in its own list, only the id. */
function selectionOf(type, aliasPrefix = '') {
  if (isInterfaceType(type)) {
    const kinds = schema.getPossibleTypes(type).map((kind) => `... on ${kind} ${selectionOf(kind, `${kind}_`)}`)
    return `{ __typename ${kinds.join(' ')} }`
  }
  const fields = Object.values(type.getFields()).filter(({ name }) => ![...DERIVED, ...PAGING].includes(name))
  const selections = fields.map(({ name, type: wrapped }) => {
    const inner = getNamedType(wrapped)
    const field = `${aliasPrefix}${name}: ${name}`
    if (isLeafType(inner)) return field
    if (name === 'statistics') return `${field}(${SPAN}) ${selectionOf(inner)}`
    return `${field} ${isEntity(inner) ? '{ id }' : selectionOf(inner)}`
  })
  return `{ ${selections.join(' ')} }`
}

const hoursFromNow = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString()
const SPAN = `since: "${hoursFromNow(-1)}", until: "${hoursFromNow(1)}", bucketSeconds: 3600`

const LISTS = {
  cronJobs: 'filter: { includeReplaced: true }',
  fires: '',
  workflowRuns: '',
  confirmations: '',
  notifications: '',
  messages: 'conversationId: "ops"',
  workflows: '',
  principals: 'includeRevoked: true',
}

async function readPage(client, list, first, after, selection = '{ id }') {
  const query = `query ($after: String) {
    page: ${list}(first: ${first}, after: $after, ${LISTS[list]}) { nodes ${selection} pageInfo { endCursor hasNextPage } }
  }`
  return (await client.request(query, { after })).page
}

async function readList(client, list, after = null) {
  const selection = selectionOf(getNamedType(getNamedType(roots[list].type).getFields().nodes.type))
  const { nodes, pageInfo } = await readPage(client, list, 25, after, selection)
  return pageInfo.hasNextPage ? [...nodes, ...(await readList(client, list, pageInfo.endCursor))] : nodes
}

async function readLists(client, lists) {
  const shown = {}
  for (const list of lists) shown[list] = await readList(client, list)
  return shown
}

/** What an admin, a viewer and an agent with grants each see. */
export async function readEverything({ admin, viewer, limited }) {
  const whole = (name, args = '') => `${name}${args} ${selectionOf(getNamedType(roots[name].type))}`
  const singles = `{
    ${whole('channels')} ${whole('actions')} ${whole('viewer')} ${whole('statistics', `(${SPAN})`)}
    webhookSigningSecret scheduler { openFires }
  }`
  const common = ['cronJobs', 'fires', 'workflowRuns', 'confirmations', 'notifications', 'messages']
  return {
    admin: { ...(await readLists(admin, Object.keys(LISTS))), ...(await admin.request(singles)) },
    viewer: await readLists(viewer, common),
    limited: await readLists(limited, common),
  }
}

/** For each list, the cursor of its first row. */
export async function readPageCursors(client) {
  const cursors = {}
  for (const list of Object.keys(LISTS)) cursors[list] = (await readPage(client, list, 1)).pageInfo.endCursor
  return cursors
}

export const readIdsAfter = async (client, list, cursor) =>
  (await readPage(client, list, 100, cursor)).nodes.map(({ id }) => id)

export const FEEDS = Object.values(schema.getSubscriptionType().getFields())
  .filter(({ type }) => String(type).endsWith('Event!'))
  .map(({ name }) => name)

/** A feed's events behind a cursor, until `isEnough` or until none has come for `quietMs`. */
export async function readEvents(client, feed, after, { isEnough = (_events) => false, quietMs = 30_000 }) {
  const selection = selectionOf(getNamedType(schema.getSubscriptionType().getFields()[feed].type))
  const document = `subscription ($after: String) { ${feed}(after: $after) ${selection.replace('cursor: cursor', 'cursor')} }`
  const events = []
  const quiet = new AbortController()
  let timer = setTimeout(() => quiet.abort(), 30_000)
  for await (const data of client.subscribe(document, { after }, { signal: quiet.signal })) {
    clearTimeout(timer)
    events.push(data[feed])
    if (isEnough(events)) break
    timer = setTimeout(() => quiet.abort(), quietMs)
  }
  return events
}
