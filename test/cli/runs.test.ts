import { describe, expect, test } from 'vitest'
import { HOUR, until } from '../support/api.ts'
import { freePort } from '../support/daemon.ts'
import { startReceiver } from '../support/receiver.ts'
import { MESSAGE, startOperator } from './operator.ts'

const typing = (answer) => ({ columns: 100, stdin: answer })

describe('confirmations', () => {
  test('cancel shows the confirmation and asks; anything but yes rejects it', async () => {
    const { cronfire, attempt, json } = await startOperator()
    await cronfire(`add tidy --every 1h ${MESSAGE}`)
    for (const answer of ['n\n', '\n', '']) {
      expect(await attempt('cancel tidy', typing(answer))).toMatchObject({
        code: 1,
        err: expect.stringMatching(/tidy.*\[y\/N\]/s),
      })
    }
    expect((await json('show tidy')).status).toBe('ACTIVE')
    expect(await json('approve')).toEqual([])
    await cronfire('cancel tidy', typing('Y\n'))
    expect((await json('show tidy')).status).toBe('CANCELLED')
  })

  test("without a terminal, or under an agent's token, the request waits for approve or reject", async () => {
    const { cronfire, attempt, json } = await startOperator()
    const asAgent = { env: { CRONFIRE_TOKEN: (await cronfire('token create bot --role agent')).out } }
    await cronfire('add own --every 1h --prompt hi --agent bot', asAgent)
    const requestOf = ({ code, err }) => code === 1 && /cronfire approve (\S+)/.exec(err)[1]
    const [run, cancel] = [requestOf(await attempt('run own')), requestOf(await attempt('cancel own --yes', asAgent))]
    expect((await json('approve')).map(({ id }) => id)).toEqual([cancel, run])
    expect(await json('runs own')).toEqual([])

    await cronfire(`reject ${cancel}`)
    await cronfire(`approve ${run}`)
    expect(await json('runs own')).toMatchObject([{ manual: true }])
    expect((await attempt(`approve ${cancel}`)).code).toBe(1)
  })
})

describe('run --wait', () => {
  test('exits with the result', async () => {
    const { cronfire, attempt, json, claim } = await startOperator()
    const { token } = await json('token create bot --role agent')
    await cronfire('add task --every 1h --prompt hi --agent bot')
    for (const [status, code] of Object.entries({ SUCCESS: 0, PARTIAL: 3, FAILED: 1 })) {
      const waiting = attempt('run task --yes --wait')
      await (await claim(token)).report({ status, summary: `said ${status}` })
      expect(await waiting).toMatchObject({ code, out: expect.stringContaining(`said ${status}`) })
    }
  })

  test("leaves out neither a command's data nor a part of another output", async () => {
    const { cronfire, attempt, json, claim } = await startOperator()
    const { token } = await json('token create bot --role agent')
    await cronfire('add task --every 1h --prompt hi --agent bot')
    async function shown(output) {
      const waiting = attempt('run task --yes --wait')
      await (await claim(token)).report({ status: 'SUCCESS', output })
      return (await waiting).out
    }
    const streams = { stdout: 'dumped', stderr: '' }
    expect(await shown({ exitCode: 0, signal: null, ...streams, data: 0 })).toMatch(/Stdout +dumped\nData +0/)
    expect(await shown({ ...streams, host: 'db-2' })).toMatch(/Output .*"host": "db-2"/s)
  })

  test('does not take handed off for succeeded', async () => {
    const { cronfire, attempt, server } = await startOperator()
    const receiver = await startReceiver(() => {})
    await server.mutate('saveWorkflow', {
      name: 'flow',
      steps: [{ name: 's', target: { webhook: { url: receiver.url } } }],
    })
    await cronfire('add job --every 1h --workflow flow')
    for (const [index, [status, code]] of [
      [400, 1],
      [200, 0],
    ].entries()) {
      const waiting = attempt('run job --yes --wait')
      const { response } = await until(() => receiver.requests[index])
      response.writeHead(status).end()
      expect((await waiting).code).toBe(code)
    }
  })
})

test('runs lists, filters and limits the fires; retry and stop act on the newest that fits', async () => {
  const { cronfire, attempt, json, claim } = await startOperator()
  const { token } = await json('token create bot --role agent')
  await cronfire('add task --every 1h --prompt hi --agent bot')
  expect((await attempt('retry task --yes')).err).toContain('no fire that has ended')
  await cronfire('run task --yes')
  await (await claim(token)).report({ status: 'FAILED', summary: 'disk full' })
  await cronfire('retry task --yes')
  await (await claim(token)).report({ status: 'SUCCESS' })
  await cronfire('run task --yes')

  const states = async (flags) =>
    (await json(`history task ${flags}`)).map((fire) => fire.result?.status ?? fire.status)
  expect(await states('--limit 2')).toEqual(['PENDING', 'SUCCESS'])
  expect(await states('--status failed,pending')).toEqual(['PENDING', 'FAILED'])
  expect((await cronfire('runs task -s failed')).out).toMatch(
    /SOURCE +REASON +RAN.*\n.*manual +FAILED +AGENT +\S+ +[\d.]+m?s +fire_\w+ +disk full/,
  )
  const [id] = /fire_\w+/.exec((await cronfire('runs task -s failed --ids', { columns: 80 })).out)
  expect((await cronfire(`why ${id}`)).out).toContain('disk full')
  await cronfire('stop task --yes')
  expect(await json('runs -n 1')).toMatchObject([{ result: { reason: 'CANCELLED' } }])
})

test('watch follows a job through an edit and a restart of the server', async () => {
  const { cronfire, background, server } = await startOperator({ port: await freePort() })
  await cronfire(`add watched --every 1h ${MESSAGE}`)
  await cronfire(`add other --every 1h ${MESSAGE}`)
  const { seen } = background('watch watched --json')
  await until(() => seen.err.includes('Watching'))
  const finished = () =>
    seen.out
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))
      .filter(({ to }) => to === 'FINISHED')

  await cronfire('run other --yes --wait')
  await cronfire('run watched --yes --wait')
  await until(() => finished().length > 0)
  await server.restart()
  await cronfire('edit watched --name renamed')
  await cronfire('run renamed --yes --wait')
  await expect.poll(() => finished().map(({ fire }) => fire.cronJob.name)).toEqual(['watched', 'renamed'])
})

describe('status', () => {
  test('shows a suspended scheduler and what is overdue, and exits to suit a monitor', async () => {
    const { cronfire, attempt, server } = await startOperator()
    await cronfire(`add hourly --every 1h ${MESSAGE}`)
    await expect.poll(() => attempt('status')).toMatchObject({ code: 0, out: expect.stringContaining('alive') })

    await cronfire('scheduler suspend')
    await server.advance(1.5 * HOUR)
    expect(await attempt('status')).toMatchObject({
      code: 2,
      out: expect.stringMatching(/SUSPENDED.*hourly +OVERDUE/s),
    })
    await cronfire('scheduler resume')
    await expect.poll(async () => (await attempt('status --json')).json).toMatchObject({ ok: true, overdue: [] })

    await server.stop()
    expect(await attempt('status')).toMatchObject({ code: 2, err: expect.stringContaining('Cannot reach') })
  })

  test('says so when no node runs the scheduler', async () => {
    const { attempt } = await startOperator({ role: 'api' })
    expect(await attempt('status')).toMatchObject({ code: 2, out: expect.stringContaining('NOT RUNNING') })
  })
})

test('a token is created, changed, rotated and revoked', async () => {
  const { cronfire, attempt, json } = await startOperator()
  const codeWith = async (token, command = 'list') => (await attempt(command, { env: { CRONFIRE_TOKEN: token } })).code
  const first = (await cronfire('token create ci --role viewer')).out
  expect([await codeWith(first), await codeWith(first, `add a --every 1h ${MESSAGE}`)]).toEqual([0, 1])
  expect((await attempt('token create ci --role editor')).err).toContain('token rotate ci')
  await cronfire('token edit ci --role editor')

  const second = (await cronfire('token rotate ci')).out
  expect([await codeWith(first), await codeWith(second, `add a --every 1h ${MESSAGE}`)]).toEqual([2, 0])
  expect((await attempt('token revoke ci')).err).toContain('--yes')
  await cronfire('token revoke ci', typing('yes\n'))
  expect(await codeWith(second)).toBe(2)
  expect((await json('token list --all')).find(({ name }) => name === 'ci').revokedAt).not.toBeNull()
})

test("stop finds a job's running workflow, even behind newer runs that have ended", async () => {
  const { cronfire, attempt, json, server } = await startOperator()
  await server.mutate('saveWorkflow', {
    name: 'flow',
    steps: [{ name: 's', target: { webhook: { url: 'http://127.0.0.1:9' } } }],
  })
  await cronfire('add flow --every 1h --workflow flow --overlap allow')
  const runs = async () => (await json('runs flow')).map(({ workflowRun }) => workflowRun?.status)
  for (const expected of [['RUNNING'], ['RUNNING', 'RUNNING']]) {
    await cronfire('run flow --yes')
    await expect.poll(runs).toEqual(expected)
  }
  await cronfire('stop flow --yes')
  expect(await runs()).toEqual(['CANCELLED', 'RUNNING'])
  await cronfire('stop flow --yes')
  expect(await runs()).toEqual(['CANCELLED', 'CANCELLED'])
  expect((await attempt('stop flow --yes')).err).toContain('no fire that is open')
})
