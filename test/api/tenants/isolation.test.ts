import { getNamedType, getNullableType, isEnumType, isInputObjectType, isListType, isNonNullType } from 'graphql'
import { expect, test } from 'vitest'
import { MINUTE, until } from '../../support/api.ts'
import { cancelJob, codesOf, jobInput, message, storedState } from '../../support/jobs.ts'
import { finishedRun, newAgent, runNow, saveWorkflow } from '../../support/runs.ts'
import { startServer } from '../../support/server.ts'
import { signIn } from '../../support/tenants.ts'
import { MARKER, startWorld } from '../access/world.ts'
import { daily, days, start as startBackfill } from '../backfill/support.ts'

const idsIn = (value) => [...new Set(JSON.stringify(value).match(/\b[a-z]+_[0-9A-Z]{26,}/g))]
const unknown = (id) => id.replace(/.{8}$/, '00000000')

/** Values that pass the checks which come before an id is looked up. */
const valid = {
  schedule: '{ interval: { everySeconds: 3600 } }',
  target: '{ message: { conversationId: "room", text: "text" } }',
}

/** The least value of a type, with `id` at `path` in it. */
function leastValue(type, path, id) {
  const named = getNamedType(type)
  if (isListType(getNullableType(type))) return `[${leastValue(named, path, id)}]`
  if (path?.length === 0) return `"${id}"`
  if (isEnumType(named)) return named.getValues()[0].name
  if (isInputObjectType(named)) return `{ ${argumentsOf(Object.values(named.getFields()), path, id)} }`
  return { Int: '1', Boolean: 'false', DateTime: '"2020-01-01T00:00:00Z"', ID: '"none"' }[named.name] ?? '"text"'
}

const argumentsOf = (fields, path, id) =>
  fields
    .filter(({ name, type }) => isNonNullType(type) || name === path?.[0])
    .map(({ name, type }) =>
      name === path?.[0]
        ? `${name}: ${leastValue(type, path.slice(1), id)}`
        : `${name}: ${valid[name] ?? leastValue(type)}`,
    )
    .join(' ')

/** The path of every id among some arguments, however deep. */
const idPaths = (fields) =>
  fields.flatMap(({ name, type }) => {
    const named = getNamedType(type)
    if (named.name === 'ID') return [[name]]
    return isInputObjectType(named) ? idPaths(Object.values(named.getFields())).map((path) => [name, ...path]) : []
  })

const rootFields = (type) => Object.values(type.getFields())

test('every query and mutation treats another tenant’s ids as ids of nothing', { timeout: 3 * MINUTE }, async () => {
  const { service, server, schema, ids, jobs, everythingUnder } = await startWorld({ tenant: 'alice' })
  const { tenant, cronJob, calendarByName } = await server.query(`{ tenant { id } calendarByName(name: "weekend") { id }
    cronJob(id: "${ids.cronJob}") { lineage { id } } }`)
  const target = { agent: { agentId: ids.principal, message: 'work' } }
  await server.createJob({ labels: [MARKER], target, except: { calendarIds: [calendarByName.id] } })
  const theirs = [...Object.values(ids), jobs.at(-2).id, cronJob.lineage.id, calendarByName.id]
  const [editor, agent] = [await signIn(service, 'bob'), await signIn(service, 'bob', 'AGENT')]
  const admin = service.inTenant('bob')
  const pool = await newAgent(service, { shared: true })
  const owned = idsIn(await Promise.all(rootFields(schema.getQueryType()).map((field) => ask(server, field))))
  function ask(api, field) {
    return api.raw(`{ ${everythingUnder(field, 1)} }`)
  }
  const { viewer } = await service.query('{ viewer { id } }')
  const secret = owned.filter((id) => ![pool.id, viewer.id, editor.id].includes(id) && !id.startsWith('ten_'))
  expect(secret.length).toBeGreaterThan(30)

  for (const stranger of [editor, agent, admin, pool]) {
    const answers = await Promise.all(rootFields(schema.getQueryType()).map((field) => ask(stranger, field)))
    expect(
      answers.flatMap(({ errors = [] }) => errors).filter(({ extensions }) => extensions.code !== 'FORBIDDEN'),
    ).toEqual([])
    expect(idsIn(answers).filter((id) => secret.includes(id))).toEqual([])
    expect(JSON.stringify(answers)).not.toMatch(
      new RegExp(`${MARKER}|private job${stranger === admin ? '' : '|alice'}`),
    )
    expect(
      await stranger.query(`{
        cronJobs(filter: { includeReplaced: true }) { totalCount } failing: cronJobs(filter: { failing: true }) { totalCount }
        confirmations { totalCount } scheduler { openFires overdueJobs brokenChannels } statistics { total { fires } } }`),
    ).toEqual({
      cronJobs: { totalCount: 0 },
      failing: { totalCount: 0 },
      confirmations: { totalCount: 0 },
      scheduler: { openFires: 0, overdueJobs: 0, brokenChannels: 0 },
      statistics: { total: { fires: 0 } },
    })
  }

  const callsOf = (operation, type) =>
    rootFields(type).flatMap((field) =>
      idPaths(field.args).map((path) => {
        const { nodes, userErrors } = getNamedType(field.type).getFields()
        const key = field.name === 'labels' ? 'label' : 'id'
        const selection = userErrors ? 'userErrors { code message field }' : nodes ? `nodes { ${key} }` : '__typename'
        const text = (id) => `${field.name}(${argumentsOf(field.args, path, id)}) { ${selection} }`
        // A query's error takes its neighbours with it, so each goes alone.
        async function answers(api, ids) {
          if (operation === 'query') return Promise.all(ids.map((id) => api.raw(`{ ${text(id)} }`)))
          return Object.values(await api.query(`mutation { ${ids.map((id, n) => `n${n}: ${text(id)}`)} }`))
        }
        /** The ids for which the answer is not that for an id of nothing. */
        async function toldApart(api, ids) {
          const [real, none] = await Promise.all([answers(api, ids), answers(api, ids.map(unknown))])
          return ids.filter(
            (id, index) => JSON.stringify(real[index]).replaceAll(id, unknown(id)) !== JSON.stringify(none[index]),
          )
        }
        return { name: [field.name, ...path].join('.'), toldApart }
      }),
    )
  const calls = [...callsOf('query', schema.getQueryType()), ...callsOf('mutation', schema.getMutationType())]
  const before = await storedState(service)
  for (const { name, toldApart } of calls) {
    // A person of the service may list the tenants wherever they act.
    const found = [
      toldApart(editor, [...theirs, tenant.id]),
      toldApart(agent, [...theirs, tenant.id]),
      toldApart(admin, theirs),
    ]
    expect(await Promise.all(found), name).toEqual([[], [], []])
  }
  expect(await storedState(service)).toEqual(before)

  // Inside the tenant the same calls do tell them apart, so they got as far as the id. Those that delete come last.
  const unreached = []
  const destroys = ({ name }) => /^(revoke|delete|approve|reject|updateCronJob.input.id)/.test(name)
  for (const call of [...calls.filter((call) => !destroys(call)), ...calls.filter(destroys)]) {
    if ((await call.toldApart(server, theirs)).length === 0) unreached.push(call.name)
  }
  // These need two ids, which a later test gives them, or a kind of target that is refused first.
  const excused =
    /^(updateCronJob.input.patch|duplicateCronJob.input.patch|compareCronJob.input.patch|setGrant|(save|compare)Workflow)|command/
  expect(unreached.filter((name) => !excused.test(name))).toEqual([])
})

test('a tenant’s subscriptions pass over all that is not its own, replayed or live, whoever shares the operation', async () => {
  const { service, server, schema, ids, start } = await startWorld({ tenant: 'alice' })
  const [alice, bob] = [await signIn(service, 'alice'), await signIn(service, 'bob')]
  const feeds = rootFields(schema.getSubscriptionType()).filter(({ type }) => getNamedType(type).name.endsWith('Event'))
  const follow = (api, after) =>
    feeds.map(({ name, type }) => {
      const linked = rootFields(getNamedType(type)).find((field) => getNamedType(field.type).getFields?.().id)
      return api.subscribe(`subscription { ${name}(after: "${after}") { ${linked.name} { id } } }`)
    })
  async function makeEveryEvent(api) {
    const workflowId = await saveWorkflow(
      api,
      { say: message(), fail: { action: { name: 'throw', input: 'no' } } },
      'own',
    )
    await finishedRun(api, await runNow(api, await api.createJob({ target: { workflow: { workflowId } } })))
    await startBackfill(api, await api.createJob({ schedule: daily }), days(1))
  }
  const now = await service.eventCursor()
  const [alices, bobs, replayed, all] = [follow(alice, now), follow(bob, now), follow(bob, start), follow(service, now)]
  const heard = (subscriptions) => until(() => subscriptions.every(({ events, errors }) => events[0] ?? errors[0]))
  await makeEveryEvent(service)
  await makeEveryEvent(alice)
  await heard(alices)
  await makeEveryEvent(bob)
  await heard([...bobs, ...replayed])

  for (const [api, subscriptions] of [
    [alice, alices],
    [bob, bobs],
    [bob, replayed],
  ]) {
    expect(subscriptions.flatMap(({ errors }) => errors)).toEqual([])
    for (const id of idsIn(subscriptions.map(({ events }) => events))) {
      expect(await api.query(`{ node(id: "${id}") { id } }`)).toEqual({ node: { id } })
    }
  }
  await until(() =>
    idsIn([alices, bobs].flat().map(({ events }) => events)).every((id) => JSON.stringify(all).includes(id)),
  )

  for (const text of [
    `fireHeartbeat(id: "${ids.fire}") { id }`,
    `logAppended(id: "${ids.fire}") { text }`,
    `cronJobChanged(cronJobIds: ["${ids.cronJob}"]) { at }`,
  ]) {
    const [refused, own] = [bob, server].map((api) => api.subscribe(`subscription { ${text} }`))
    expect(await until(() => refused.errors[0])).toMatchObject({ extensions: { code: 'NOT_FOUND' } })
    expect(own.errors).toEqual([])
  }
})

test('names, keys and conversations are each tenant’s own, and so is what the service does to its jobs', async () => {
  const server = await startServer()
  await server.mutate('saveTenantDefaults', { allowedTargets: ['MESSAGE', 'AGENT', 'WORKFLOW'] })
  const [alice, bob] = [await signIn(server, 'alice'), await signIn(server, 'bob')]
  const jobs = []
  for (const [index, api] of [server, alice, bob].entries()) {
    const job = await api.createJob({ dedupeKey: 'daily', target: message('room', `text ${index}`) })
    const workflowId = await saveWorkflow(api, { say: message() })
    await runNow(api, job)
    jobs.push({ ...job, workflowId })
  }
  for (const [index, api] of [server, alice, server.inTenant('bob')].entries()) {
    const { id, workflowId } = jobs[index]
    expect(
      await api.query(`{ cronJobByKey(dedupeKey: "daily") { id } workflowByName(name: "flow") { id }
        cronJobs(filter: { name: "job" }) { nodes { id } } messages(conversationId: "room") { nodes { text } } }`),
    ).toEqual({
      cronJobByKey: { id },
      workflowByName: { id: workflowId },
      cronJobs: { nodes: [{ id }] },
      messages: { nodes: [{ text: `text ${index}` }] },
    })
  }
  expect(await server.query('{ cronJobs { nodes { tenant { key } } } }')).toEqual({
    cronJobs: { nodes: [{ tenant: { key: 'bob' } }, { tenant: { key: 'alice' } }, { tenant: null }] },
  })

  const once = async (api) =>
    (await api.mutate('createCronJob', { job: jobInput(), idempotencyKey: 'k' }, 'cronJob { id }')).cronJob.id
  const made = [await once(server), await once(server.inTenant('alice')), await once(server.inTenant('bob'))]
  expect([new Set(made).size, await once(server.inTenant('bob'))]).toEqual([3, made[2]])

  const [ours, hers, his] = jobs
  const [worker, bobsAgent] = [await newAgent(server), await signIn(server, 'bob', 'AGENT')]
  for (const api of [alice, server]) {
    async function aim(target) {
      const input = { id: hers.id, patch: { target } }
      const codes = codesOf(await api.attempt('updateCronJob', { ...input, expectedVersion: 1 }))
      expect(codesOf(await api.attempt('duplicateCronJob', input))).toEqual(codes)
      return codes
    }
    for (const { id } of [worker, bobsAgent]) {
      expect(await aim({ agent: { agentId: id, message: 'work' } })).toEqual(['NOT_FOUND'])
      expect(codesOf(await api.attempt('setGrant', { cronJobId: hers.id, agentId: id, level: 'READ' }))).toHaveLength(1)
    }
    for (const { workflowId } of [ours, his]) expect(await aim({ workflow: { workflowId } })).toEqual(['NOT_FOUND'])
    expect(await aim({ command: { agentId: worker.id, command: 'true' } })).toEqual(['FORBIDDEN'])
  }
  const { cronJob: copy } = await server.mutate('duplicateCronJob', { id: hers.id }, 'cronJob { id }')
  const author = 'createdBy { name tenant { key } }'
  expect(await alice.job(copy.id, author)).toEqual({ createdBy: { name: 'service', tenant: null } })
  expect(await server.inTenant('alice').job(copy.id, author)).toMatchObject({ createdBy: { name: 'admin' } })
  expect((await cancelJob(alice, hers)).status).toBe('CANCELLED')
})

test('the header gives a tenant’s token nothing, and a blank or unknown one is never taken for all tenants', async () => {
  const server = await startServer()
  const [alice, agent] = [await signIn(server, 'alice'), await newAgent(server)]
  await signIn(server, 'bob')
  const ask = (api, key) => api.inTenant(key).raw('{ tenant { key } }')
  const codeOf = async (api, key) => (await ask(api, key)).errors[0].extensions.code
  expect(await ask(alice, 'alice')).toEqual({ data: { tenant: { key: 'alice' } } })
  expect(await ask(alice, 'bob')).toEqual(await ask(alice, 'nobody'))
  expect(
    await Promise.all([codeOf(alice, 'bob'), codeOf(agent, 'bob'), codeOf(server, 'Bob'), codeOf(server, '')]),
  ).toEqual(['FORBIDDEN', 'FORBIDDEN', 'NOT_FOUND', 'INVALID_INPUT'])
  for (const [api, key, code] of [
    [alice, 'bob', 'FORBIDDEN'],
    [server, 7, 'INVALID_INPUT'],
    [server, 'a\0', 'NOT_FOUND'],
  ]) {
    const { errors } = api.inTenant(key).subscribe('subscription { cronJobChanged { at } }')
    expect(await until(() => errors[0])).toMatchObject({ extensions: { code } })
  }
  for (const path of ['metrics', 'backup']) {
    const response = await fetch(`${server.url}/${path}`, { headers: { authorization: `Bearer ${alice.token}` } })
    expect(response.status).toBe(403)
  }
})

test('a backfill that a person of the service stops does not name them to the tenant', async () => {
  const server = await startServer()
  const [pool, alice] = [await newAgent(server, { shared: true }), await signIn(server, 'alice')]
  const noteAfterStopBy = async (api) => {
    const { id } = await startBackfill(alice, await alice.createJob({ schedule: daily, target: pool.target }), days(3))
    await api.mutate('stopBackfill', { id })
    return (await alice.query(`{ backfill(id: "${id}") { note } }`)).backfill.note
  }
  expect(await Promise.all([server, server.inTenant('alice'), alice].map(noteAfterStopBy))).toEqual([
    'Stopped by service.',
    'Stopped by service.',
    'Stopped by editor.',
  ])
})
