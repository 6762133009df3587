import { writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { DAY, HOUR, until } from '../support/api.ts'
import { job, startWithFile } from './files.ts'
import { MESSAGE } from './operator.ts'
import { tempFile } from './terminal.ts'

async function start() {
  const operator = await startWithFile()
  return {
    ...operator,
    names: async () => Object.keys(await operator.live()),
    /** Exports now. The result saves that export without the jobs named, and returns its path. */
    async exportFile() {
      const exported = await operator.json('export')
      const path = tempFile('export.yaml', '')
      return (...deleted) => {
        const jobs = exported.jobs.filter(({ key, name = key }) => !deleted.includes(name))
        writeFileSync(path, stringify({ ...exported, jobs }))
        return path
      }
    },
  }
}

test('an export prunes a job that was deleted from it, and names one that it never applied', async () => {
  const { cronfire, json, live, names, exportFile } = await start()
  for (const words of ['early', 'keyless', 'keyed --key keyed', 'kept'])
    await cronfire(`add ${words} --every 1h ${MESSAGE}`)
  const without = await exportFile()
  const before = await live()
  expect((await cronfire('apply --prune --yes', without('early'))).out).toMatch(/leaves them: early\n.*cronfire cancel/)
  expect(await live()).toEqual(before)

  await cronfire('duplicate keyless')
  const smaller = without('early', 'keyless', 'keyed')
  expect((await cronfire('apply', smaller)).out).toMatch(/keyless is no longer in the file/)
  expect((await json('apply --prune --yes', smaller)).cancelled).toEqual(
    expect.arrayContaining(['keyed', before.keyless]),
  )
  expect(await names()).toEqual(['early', 'kept', 'keyless-copy'])
})

test('an export, saved or piped, takes no job from the file that has it', async () => {
  const { cronfire, file, names, exportFile } = await start()
  await cronfire('apply', file(job('kept'), job('dropped')))
  const without = await exportFile()
  await cronfire('apply', without())
  const frozen = (await cronfire('export')).out.replace('key: dropped', 'key: dropped\n    enabled: false')
  await cronfire('apply -', { stdin: frozen })
  expect((await cronfire('apply --prune --yes', without('kept'))).out).toMatch(/leaves them: kept/)
  await cronfire('apply', without())
  await cronfire('apply --prune --yes', file(job('kept')))
  expect(await names()).toEqual(['kept'])
})

test('a file without a name prunes a job that moved to it, and names one that was made by hand', async () => {
  const { cronfire, file, names } = await start()
  await cronfire(`add by-hand --key by-hand --every 1h ${MESSAGE}`)
  await cronfire('apply', tempFile('old.yaml', stringify({ jobs: [job('moved')] })))
  await cronfire('apply', file(job('moved'), job('by-hand')))
  expect((await cronfire('apply --prune --yes', file())).out).toMatch(/leaves them: by-hand/)
  expect(await names()).toEqual(['by-hand'])
})

test('retention keeps a completed job that an export has adopted, so it does not run again', async () => {
  const { cronfire, json, names, server, exportFile } = await start()
  const add = (name) => cronfire(`add ${name} --every 1h --max-runs 1 ${MESSAGE}`)
  await add('listed')
  const path = (await exportFile())()
  await cronfire('apply', path)
  await add('unlisted')
  await server.advance(2 * HOUR)
  await until(async () => (await names()).length === 0)
  await server.advance(400 * DAY)
  await server.prune()
  expect((await json('list -s completed')).map(({ name }) => name)).toEqual(['listed'])
  expect((await json('apply', path)).created).toEqual([])
})
