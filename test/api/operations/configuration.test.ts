import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parseSettings, settingsSchema, variableOf } from '../../../src/config.ts'
import { startServer } from '../../support/server.ts'

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8')

test('the table in docs/configuration.md lists every setting, with its default and meaning', () => {
  const withoutLinks = read('docs/configuration.md').replace(/\[([^\]]+)\]\([^)]+\)/g, '$1')
  const rows = withoutLinks.match(/^\| `CRONFIRE_.*/gm)
  const expected = Object.entries(settingsSchema.shape).map(([name, schema]) => {
    const fallback = String(schema.parse(undefined) ?? '')
    return `| \`${variableOf(name)}\` | ${fallback ? `\`${fallback}\`` : 'none'} | ${schema.description} |`
  })
  expect(rows).toEqual(expected)
})

test.each(['Dockerfile', 'compose.yaml'])('%s sets only variables that exist', (file) => {
  const known = Object.keys(settingsSchema.shape).map(variableOf)
  expect(known).toEqual(expect.arrayContaining(read(file).match(/CRONFIRE_\w+/g)))
})

test('a bad value is refused by the names of its variable and flag', () => {
  expect(() => parseSettings({ requestsPerSecond: 'many' })).toThrow(
    'CRONFIRE_REQUESTS_PER_SECOND (--requests-per-second) must be a whole number from 1 to 1000000',
  )
})

test('only pages of the listed origins may call the API', async () => {
  const server = await startServer({ corsOrigins: 'https://a.example, https://b.example/' })
  const allowed = async (origin) => {
    const response = await fetch(`${server.url}/graphql`, { method: 'OPTIONS', headers: { origin } })
    return response.headers.get('access-control-allow-origin')
  }
  const origins = ['https://a.example', 'https://b.example', 'https://c.example', 'null']
  expect(await Promise.all(origins.map(allowed))).toEqual(['https://a.example', 'https://b.example', null, null])
})

test('the public URL is cleaned, and may have a path but nothing after it', () => {
  expect(parseSettings({ publicUrl: ' HTTPS://Cron.example.com:443/ops/ ' }).publicUrl).toBe(
    'https://cron.example.com/ops',
  )
  for (const publicUrl of ['cron.example.com', 'https://a:b@cron.example.com', 'https://cron.example.com/?a'])
    expect(() => parseSettings({ publicUrl })).toThrow('CRONFIRE_PUBLIC_URL (--public-url) must be an http://')
})
