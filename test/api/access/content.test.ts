import { expect, test } from 'vitest'
import { MINUTE, until } from '../../support/api.ts'
import { notificationsOf } from '../../support/runs.ts'
import { MARKER, startWorld, WRITE_ONLY } from './world.ts'

const PLACES =
  'command context input late log note output path payload prompt query reply run stdin summary text thrown'

const markersIn = (value) =>
  [...new Set(JSON.stringify(value).match(new RegExp(`${MARKER}(-\\w+)?|${WRITE_ONLY}`, 'g')))].sort()

test('content reaches editors, and never viewers, logs, metrics or notifications', {
  timeout: 3 * MINUTE,
}, async () => {
  const { server, schema, channel, everythingUnder, secrets } = await startWorld()
  const [editor, viewer] = [await server.principal('EDITOR'), await server.principal('VIEWER')]
  const read = (api) =>
    Promise.all(
      Object.values(schema.getQueryType().getFields()).map((field) => api.raw(`{ ${everythingUnder(field, 1)} }`)),
    )
  const everyMarker = PLACES.split(' ').map((place) => `${MARKER}-${place}`)
  const [asAdmin, asEditor, asViewer] = [await read(server), await read(editor), await read(viewer)]
  expect(asAdmin.flatMap(({ errors = [] }) => errors)).toEqual([])
  expect(markersIn(asAdmin)).toEqual(everyMarker)
  expect(markersIn(asEditor)).toEqual(everyMarker)
  expect(markersIn(asViewer)).toEqual([])
  expect(JSON.stringify(asViewer)).toContain('private job')

  // The same operation for both, as subscribers with equal rights share their results.
  const { adminChanged: _, logAppended: __, ...forEveryone } = schema.getSubscriptionType().getFields()
  for (const field of Object.values(forEveryone)) {
    const text = `subscription { ${everythingUnder(field, 1)} }`
    const full = editor.subscribe(text)
    await until(() => full.events[0] ?? full.errors[0])
    const limited = viewer.subscribe(text)
    await until(() => limited.events.length >= full.events.length || limited.errors[0])
    expect([full.errors, limited.errors, markersIn(limited.events)], field.name).toEqual([[], [], []])
  }
  expect((await viewer.query(`{ cronJobs(filter: { search: "${MARKER}" }) { totalCount } }`)).cronJobs.totalCount).toBe(
    0,
  )

  await server.raw(`{ syntax error "${MARKER}"`)
  await server.raw('mutation($input: CreateCronJobInput!) { createCronJob(input: $input) { __typename } }', {
    input: MARKER,
  })
  await server.as(WRITE_ONLY).raw('{ viewer { id } }')
  await server.advance(MINUTE)
  const notifications = await notificationsOf(server)
  await until(() => channel.requests.flatMap(({ body }) => body.data.notifications).length === notifications.length)
  const metrics = await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${viewer.token}` } })
  expect(metrics.status).toBe(200)

  const published = [server.logs, await metrics.text(), notifications, channel.requests.map(({ raw }) => raw)]
  expect(published.filter(({ length }) => length === 0)).toEqual([])
  expect(markersIn(published)).toEqual([])
  expect(secrets.filter((secret) => JSON.stringify([published, asAdmin]).includes(secret))).toEqual([])
})
