import { expect, test } from 'vitest'
import { until } from '../support/api.ts'
import { job, startWithFile } from './files.ts'
import { MESSAGE, startOperator } from './operator.ts'
import { tempFile } from './terminal.ts'

const typing = (text) => ({ stdin: `${text}\n`, columns: 120 })

test('a tenant is made, limited, used through a shared agent, and erased by typing its key', async () => {
  const { cronfire, attempt, json, claim } = await startOperator()
  await cronfire(`add own --every 1h ${MESSAGE}`)
  for (const words of ['list', 'list --json', 'show own', 'show own --json', 'status --json', 'export', 'token list']) {
    expect((await cronfire(words)).out).not.toMatch(/tenant/i)
  }

  expect(await json('tenant defaults --max-live-jobs 7')).toMatchObject({ maxLiveJobs: 7, minIntervalSeconds: 60 })
  expect((await cronfire('tenant save ada --max-live-jobs 2 --min-interval 5m')).out).toMatch(/^Created ada/)
  const saved = await json('tenant save ada --unset max-live-jobs --max-running 3', { env: { CRONFIRE_TENANT: 'nil' } })
  expect(saved).toMatchObject({ maxLiveJobs: 7, minIntervalSeconds: 300, maxRunning: 3 })
  expect((await attempt('tenant save ada --unset allow --allow message')).err).toMatch(/both given and unset/)

  const pool = (await cronfire('token create pool --role agent --shared')).out.trim()
  expect((await cronfire('token list')).out).toMatch(/pool +AGENT +shared/)
  const model = { env: { CRONFIRE_TOKEN: (await cronfire('tenant token ada --role agent --expires-in 5m')).out } }
  await cronfire('add digest --every 1h --prompt Sum --agent pool --reply-to chat', model)
  expect((await cronfire('show digest --tenant ada')).out).toMatch(/Tenant +ada\n.*Reply to +chat/s)
  expect((await cronfire('list')).out).toMatch(/digest +ada .*\nown +- /)
  expect((await cronfire('token list')).out).not.toMatch(/^agent/m)
  await cronfire('run digest --yes --tenant ada')
  await (await claim(pool)).report({ status: 'SUCCESS', summary: 'All quiet' })
  await until(async () => (await json('tenant show ada')).usage.success === 1)
  expect((await cronfire('tenant list AD --since 2h')).out).toMatch(/ada +1 of 7 +1 +1 +0 +0/)
  expect((await json('tenant list --since 2001-01-01 --until 2001-02-01'))[0].usage.fires).toBe(0)
  expect((await cronfire('tenant show', model)).out).toMatch(/Key +ada/)

  for (const [words, refusal] of [
    ['list --tenant=', /is empty/],
    ['list --tenant Ada', /No tenant has the key/],
    ['scheduler suspend --tenant ada', /all tenants/],
    ['runner --tenant ada', /never runs commands/],
    ['add job --every 1h --command true --tenant ada', /runs no commands/],
    ['tenant delete ada', /add --confirm ada/],
    ['tenant delete ada --confirm bob', /Nothing was changed/],
  ]) {
    expect(await attempt(words), words).toMatchObject({ code: 1, err: expect.stringMatching(refusal) })
  }
  expect((await json('token list --tenant ada')).map(({ name }) => name)).toEqual(['agent'])
  const namesake = (await json('token create pool --role agent --tenant ada')).principal
  expect(JSON.stringify(await json('add mine --every 1h --prompt Sum --agent pool --tenant ada'))).toMatch(namesake.id)
  expect((await attempt('tenant delete ada', typing('y'))).code).toBe(1)
  expect((await cronfire('tenant delete ada', typing('ada'))).err).toMatch(/its 2 live jobs,/)
  expect(await json('tenant list')).toEqual([])
  expect((await attempt('list', model)).code).toBe(2)
})

test('files, labels and names stay with one owner', async () => {
  const { cronfire, attempt, json, file } = await startWithFile()
  const live = async () =>
    (await json('list -s active')).map(({ name, tenant }) => `${tenant?.key ?? '-'}/${name}`).sort()
  const path = file(job('daily', { labels: ['team'] }), job('extra'))
  for (const key of ['ada', 'bob']) {
    await cronfire(`tenant save ${key}`)
    expect((await json('apply', path, { env: { CRONFIRE_TENANT: key } })).created).toEqual(['daily', 'extra'])
  }
  await cronfire(`add keyless --every 1h ${MESSAGE} --tenant ada`)
  expect((await json('export')).jobs).toEqual([])
  for (const words of ['show daily', 'cancel keyless --yes', 'pause --label team']) {
    expect((await attempt(words)).err).toMatch(/^error: No .*\n( {2}"cronfire list".*\n)?$/)
  }

  expect(await json('apply --prune --yes', file(job('daily')))).toMatchObject({ created: ['daily'], cancelled: [] })
  expect((await json('apply --prune --yes --tenant bob', path)).cancelled).toEqual(['extra'])
  const before = ['-/daily', 'ada/daily', 'ada/extra', 'ada/keyless', 'bob/daily']
  expect(await live()).toEqual(before)

  const exported = tempFile('ada.yaml', (await cronfire('export --tenant ada')).out)
  expect((await attempt('apply', exported)).err).toMatch(/id of a tenant's job.*--tenant ada/s)
  expect((await json('apply --tenant ada', exported)).unchanged).toHaveLength(3)
  expect(await live()).toEqual(before)
  expect((await json('apply --tenant bob', exported)).created).toHaveLength(2)
  expect(await live()).toEqual([...before, 'bob/extra', 'bob/keyless'])
})

test('only an ended job is deleted, and only after a yes', async () => {
  const { cronfire, attempt, json } = await startOperator()
  await cronfire(`add old --every 1h ${MESSAGE}`)
  await cronfire('run old --yes')
  expect((await attempt('delete old --yes')).err).toMatch(/has not ended/)
  await cronfire('cancel old --yes')
  expect((await attempt('delete old')).err).toMatch(/add --yes/)
  expect((await attempt('delete old', typing('n'))).code).toBe(1)
  expect(await json('runs')).toHaveLength(1)
  await cronfire('delete old', typing('y'))
  expect([await json('list --all'), await json('runs')]).toEqual([[], []])
})
