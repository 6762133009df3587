import { expect, test } from 'vitest'
import { startServer } from '../../support/server.ts'

test('a full disk is UNAVAILABLE, whether the statement is written by hand or by Prisma', async () => {
  const server = await startServer()
  await server.sql(`CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'`)
  for (const table of ['CronJob', 'Channel'])
    await server.sql(`CREATE TRIGGER fail BEFORE INSERT ON "${table}" EXECUTE FUNCTION fail()`)

  const job =
    'name: "n", schedule: { interval: { everySeconds: 60 } }, target: { message: { conversationId: "c", text: "t" } }'
  for (const field of [
    `createCronJob(input: { job: { ${job} } })`,
    'saveChannel(input: { name: "n", url: "http://127.0.0.1:1/" })',
  ]) {
    const { errors } = await server.raw(`mutation { ${field} { userErrors { code } } }`)
    expect(errors, field).toMatchObject([{ extensions: { code: 'UNAVAILABLE' } }])
  }
})
