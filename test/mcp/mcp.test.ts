import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { InMemoryTransport } from '@modelcontextprotocol/server'
import { describe, expect, it, onTestFinished } from 'vitest'
import { createClient } from '../../src/client/index.ts'
import { createMcpServer } from '../../src/mcp/index.ts'
import { serverWithAgent } from '../client/support.ts'
import { BIN, runCronfire } from '../support/process.ts'

const job = {
  name: 'digest',
  schedule: { cron: { expression: '0 9 1 1 *', timezone: 'Asia/Tokyo' } },
  target: { agent: { message: 'Write the digest' } },
}

async function connect(transport) {
  const mcp = new Client({ name: 'test', version: '1' })
  await mcp.connect(transport)
  onTestFinished(() => mcp.close())
  async function answer(name, args, isError) {
    const result = await mcp.callTool({ name, arguments: args })
    expect(result.isError ?? false, result.content[0].text).toBe(isError)
    return result.content[0].text
  }
  return {
    mcp,
    call: async (name, args = {}) => JSON.parse(await answer(name, args, false)),
    refusal: (name, args) => answer(name, args, true),
  }
}

async function withTools() {
  const rig = await serverWithAgent()
  const [ours, theirs] = InMemoryTransport.createLinkedPair()
  await createMcpServer(createClient(rig.access)).connect(theirs)
  return { ...rig, ...(await connect(ours)) }
}

describe('cronfire mcp', () => {
  it('puts a job in a pool that it has listed', async () => {
    const { server, call } = await withTools()
    await server.mutate('savePool', { name: 'model', maxRunning: 2 })
    const [{ name }] = (await call('list_pools')).pools
    expect((await call('create_job', { ...job, policy: { pool: name } })).cronJob.policy.pool).toBe('model')
  })

  it('uses calendars, keeps exceptions through a patch, skips and pauses until a time', async () => {
    const { server, call } = await withTools()
    await server.mutate('saveCalendar', { name: 'Japan', holidays: ['JP'] })
    const calendarIds = (await call('list_calendars')).calendars.map(({ id }) => id)
    const except = { calendarIds, shift: 'NEXT_DAY' }
    const { blockedOccurrences } = await call('preview_schedule', { schedule: job.schedule, except })
    expect(blockedOccurrences[0].reason).toMatch(/New Year/)
    const { id } = (await call('create_job', { ...job, except })).cronJob
    const { cronJob } = await call('update_job', {
      id,
      expectedVersion: 1,
      patch: { except: { shift: 'PREVIOUS_DAY' } },
    })
    expect(cronJob.except).toMatchObject({ calendars: [{ name: 'Japan' }], shift: 'PREVIOUS_DAY' })
    expect((await call('skip_next', { id: cronJob.id, occurrence: cronJob.nextFireAt })).skipped).toBe(
      cronJob.nextFireAt,
    )
    const until = '2090-01-01T00:00:00.000Z'
    expect((await call('set_enabled', { id: cronJob.id, enabled: false, until })).cronJob.pausedUntil).toBe(until)
  })

  it('reads a log from either end, a little at a time', async () => {
    const { agent, fireAgentJob, call } = await withTools()
    const { id } = await fireAgentJob()
    const worker = { workerName: 'w', startFingerprint: 'f' }
    const [{ claimToken }] = (await agent.mutate('claimFires', worker, 'claims { claimToken }')).claims
    const lines = Array.from({ length: 10_000 }, (_, line) => `line ${line}`)
    await agent.mutate('appendLog', { claimToken, text: `${lines.join('\n')}\n` })
    expect(await call('read_log', { id, from: 'start' })).toMatchObject({
      text: expect.stringMatching(/^line 0\n/),
      hasMore: true,
    })
    const replies = [await call('read_log', { id })]
    while (replies[0].hasMore) replies.unshift(await call('read_log', { id, cursor: replies[0].cursor }))
    expect(replies.length).toBeGreaterThan(1)
    expect(replies.flatMap(({ text }) => text.split('\n'))).toEqual(lines)
  })

  it('offers its tools over stdio, and teaches what matters', async () => {
    const { access, agent } = await serverWithAgent()
    const env = { CRONFIRE_URL: access.url, CRONFIRE_TOKEN: access.token }
    const { mcp, call } = await connect(
      new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp'], env }),
    )
    const { tools } = await mcp.listTools()
    const described = Object.fromEntries(tools.map(({ name, description }) => [name, description]))
    expect(Object.keys(described).sort().join(' ')).toBe(
      'backfill_job cancel_job create_job get_job list_backfills list_calendars list_fires list_jobs list_pools preview_schedule read_log run_now set_enabled skip_next stop_backfill update_job',
    )
    expect(described.update_job).toContain('returns a new id')
    expect(described.create_job).toContain('does not mean succeeded')
    expect(tools.find(({ name }) => name === 'create_job').inputSchema.required).toEqual(['name', 'schedule', 'target'])
    expect((await call('create_job', job)).cronJob.target.agent.id).toBe(agent.id)
  })

  it('answers the calls that are open when its stdin ends, and exits', async () => {
    const { access } = await serverWithAgent()
    const { child, exited } = runCronfire(['mcp'], { env: { CRONFIRE_URL: access.url, CRONFIRE_TOKEN: access.token } })
    const params = { name: 'list_jobs', arguments: {} }
    child.stdin.end(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`)
    const { code, stdout } = await exited
    expect(code).toBe(0)
    expect(JSON.parse(JSON.parse(stdout).result.content[0].text).totalCount).toBe(0)
  })

  it('previews, creates, updates and pauses a job, and leads from an old id to the new one', async () => {
    const { call, refusal } = await withTools()
    const preview = await call('preview_schedule', { schedule: job.schedule, from: '2030-06-01T00:00:00Z', count: 1 })
    expect(preview.occurrences).toEqual(['2031-01-01T00:00:00.000Z'])
    await call('create_job', { ...job, dryRun: true })
    const { id, version } = (await call('create_job', { ...job, maxRuns: 3 })).cronJob

    const update = { id, expectedVersion: version, patch: { name: 'yearly', maxRuns: null } }
    const { cronJobId, cronJob } = await call('update_job', update)
    expect(cronJobId).not.toBe(id)
    expect(cronJob).toMatchObject({ name: 'yearly', maxRuns: null, target: { message: 'Write the digest' } })
    expect((await call('get_job', { id })).cronJob.current.id).toBe(cronJobId)
    expect(await refusal('update_job', update)).toContain('DRIFT')

    await call('set_enabled', { id: cronJobId, enabled: false })
    expect((await call('list_jobs')).cronJobs).toMatchObject([{ id: cronJobId, status: 'PAUSED' }])
    expect((await call('list_jobs', { status: ['ACTIVE'] })).cronJobs).toEqual([])
  })

  it('keeps the digits of a payload over stdio, and reads 60.0 as a whole number', async () => {
    const { access } = await serverWithAgent()
    const { child, exited } = runCronfire(['mcp'], { env: { CRONFIRE_URL: access.url, CRONFIRE_TOKEN: access.token } })
    const payload = '"payload":{"id":1234567890123456789,"price":1.10}'
    const input = `{"name":"n","schedule":{"interval":{"everySeconds":60.0}},"target":{"agent":{"message":"m",${payload}}}}`
    const call = `{"jsonrpc":"2.0","id":1.0,"method":"tools/call","params":{"name":"create_job","arguments":${input}}}`
    child.stdin.end(`not JSON\n${call}\r\n`)
    expect(JSON.parse((await exited).stdout).result.content[0].text).toContain(payload)
  })

  it('keeps all that an update leaves out, and clears what it sets to null', async () => {
    const { server, agent, call, refusal } = await withTools()
    const allowedTargets = ['AGENT', 'MESSAGE', 'WEBHOOK']
    await server.mutate('updatePrincipal', { id: agent.id, allowedTargets })
    const other = await server.principal('AGENT')
    const bounds = { startAt: '2090-01-01T00:00:00.000Z', endAt: '2095-01-01T00:00:00.000Z' }
    const { id } = await server.createJob({
      schedule: { cron: { ...job.schedule.cron, ...bounds } },
      target: { agent: { agentId: other.id, message: 'old', payload: { n: 1 } } },
      policy: { maxAttempts: 3 },
      labels: ['a'],
    })
    await server.mutate('setGrant', { cronJobId: id, agentId: agent.id, level: 'MANAGE' })
    let { cronJob } = await call('get_job', { id })
    const inputOf = (patch) => ({ id: cronJob.id, expectedVersion: cronJob.version, patch })
    async function update(patch) {
      cronJob = (await call('update_job', inputOf(patch))).cronJob
      return cronJob
    }

    const url = 'http://127.0.0.1:1/'
    const hook = { url, method: 'PUT', timeoutSeconds: 5, payload: [1] }
    const schedules = [
      [{ cron: { expression: '0 8 * * *' } }, { timezone: 'Asia/Tokyo', ...bounds }],
      [{ cron: { timezone: null } }, { expression: '0 8 * * *', timezone: 'UTC', ...bounds }],
      [
        { cron: { expression: 'CRON_TZ=Europe/Rome 0 8 * * ? *' } },
        { timezone: 'Europe/Rome', dialect: 'EVENTBRIDGE' },
      ],
      [{ cron: { expression: '0 8 * * *' } }, { timezone: 'Europe/Rome', dialect: 'STANDARD' }],
      [{ recurrence: { rule: 'FREQ=WEEKLY;INTERVAL=2' } }, { timezone: 'Europe/Rome', ...bounds }],
      [{ interval: { everySeconds: 60 } }, bounds],
      [{ interval: { everySeconds: 90 } }, bounds],
      [{ interval: { endAt: null } }, { everySeconds: 90, ...bounds, endAt: null }],
    ]
    const targets = [
      [{ agent: { message: 'new' } }, { agent: { id: other.id }, message: 'new', payload: { n: 1 } }],
      [{ message: { conversationId: 'room', text: 'old' } }, { text: 'old' }],
      [{ message: { text: 'new' } }, { conversationId: 'room', text: 'new' }],
      [{ webhook: { ...hook, headers: [{ name: 'x-key', value: 'k' }] } }, hook],
      [{ webhook: { url: `${url}new` } }, { ...hook, url: `${url}new`, headerNames: ['x-key'] }],
      [{ webhook: { payload: null, headers: null, method: null } }, { payload: null, headerNames: [], method: 'POST' }],
      [{ agent: { message: 'mine', payload: { n: 2 } } }, { agent: { id: agent.id } }],
      [{ agent: { message: 'new' } }, { message: 'new', payload: { n: 2 } }],
    ]
    for (const [schedule, kept] of schedules) expect((await update({ schedule })).schedule).toMatchObject(kept)
    expect(await refusal('update_job', inputOf({ target: { message: { text: 'new' } } }))).toContain('conversationId')
    for (const [target, kept] of targets) expect((await update({ target })).target).toMatchObject(kept)
    expect(cronJob).toMatchObject({ labels: ['a'], policy: { maxAttempts: 3 } })
    expect(await update({ labels: null, policy: { maxAttempts: null } })).toMatchObject({
      labels: [],
      policy: { maxAttempts: 1 },
    })
  })

  it('does not make a shorter interval wait for a start that nobody gave', async () => {
    const { server, call } = await withTools()
    let { cronJob } = await call('create_job', { ...job, schedule: { interval: { everySeconds: 86_400 } } })
    for (const patch of [{ name: 'renamed' }, { schedule: { interval: { everySeconds: 300 } } }]) {
      cronJob = (await call('update_job', { id: cronJob.id, expectedVersion: cronJob.version, patch })).cronJob
    }
    expect(cronJob.nextFireAt <= server.inMs(300_000)).toBe(true)
  })

  it('advises to pause before asking to cancel, and such a request can be approved', async () => {
    const { server, mcp, call } = await withTools()
    const { description } = (await mcp.listTools()).tools.find(({ name }) => name === 'cancel_job')
    expect(description).toMatch(/set_enabled first.*OBSOLETE/)
    const { id } = (await call('create_job', job)).cronJob
    const { version } = (await call('set_enabled', { id, enabled: false })).cronJob
    const { confirmation } = await call('cancel_job', { id, expectedVersion: version })
    expect((await server.approve(confirmation.id)).cronJob.status).toBe('CANCELLED')
  })

  it('runs and cancels only once a person approves', async () => {
    const { server, call } = await withTools()
    const { id, version } = (await call('create_job', job)).cronJob
    const run = await call('run_now', { id, expectedVersion: version })
    const cancel = await call('cancel_job', { id, expectedVersion: version, reason: 'not needed' })
    expect([run.confirmation.status, cancel.confirmation.status]).toEqual(['PENDING', 'PENDING'])
    expect((await call('list_fires', { cronJobId: id })).fires).toEqual([])
    expect((await server.job(id)).status).toBe('ACTIVE')

    await server.approve(run.confirmation.id)
    expect((await call('list_fires', { cronJobId: id })).fires).toMatchObject([{ manual: true, result: null }])
    await server.approve(cancel.confirmation.id)
    expect((await call('get_job', { id })).cronJob.status).toBe('CANCELLED')
  })

  it('backfills only once a person approves, and follows and stops that', async () => {
    const { server, call } = await withTools()
    const { id, version } = (await call('create_job', job)).cronJob
    const span = { from: '2020-01-01T00:00:00+09:00', until: '2024-01-01T00:00:00+09:00' }
    const { confirmation } = await call('backfill_job', { id, expectedVersion: version, ...span })
    expect(confirmation).toMatchObject({ status: 'PENDING', summary: expect.stringContaining('Run 4 occurrences') })
    expect((await call('list_backfills', { cronJobId: id })).backfills).toEqual([])
    await server.approve(confirmation.id)
    const [backfill] = (await call('list_backfills', { cronJobId: id })).backfills
    expect(backfill).toMatchObject({ status: 'RUNNING', total: 4 })
    expect((await call('stop_backfill', { id: backfill.id })).backfill.status).toBe('STOPPED')
  })

  it('says why a call is refused, and creates nothing', async () => {
    const { server, call, refusal } = await withTools()
    const foreign = await server.createJob()
    const badSchedule = { cron: { expression: '0 25 * * *' } }
    const cases = [
      ['get_job', { id: foreign.id }, 'NOT_FOUND'],
      ['list_fires', { cronJobId: foreign.id }, 'NOT_FOUND'],
      ['preview_schedule', { schedule: badSchedule }, '25'],
      ['create_job', { ...job, schedule: badSchedule }, '25'],
      ['create_job', { ...job, schedule: '0 9 * * *' }, 'exactly one of'],
      ['create_job', { ...job, schedule: { once: { runAt: 'tomorrow' } } }, 'not a valid date'],
      ['create_job', { ...job, schedule: { cron: { expression: '@daily', timeZone: 'UTC' } } }, 'timeZone'],
      ['create_job', { ...job, timezone: 'Asia/Tokyo' }, 'timezone'],
      ['create_job', { ...job, target: { webhook: { url: server.url } } }, 'FORBIDDEN'],
    ]
    for (const [name, args, cause] of cases) expect(await refusal(name, args)).toContain(cause)
    expect((await call('list_jobs')).totalCount).toBe(0)

    await server.stop()
    expect(await refusal('list_jobs', {})).toContain('UNREACHABLE')
  })
})
