import { expect, onTestFinished, test } from 'vitest'
import { until } from '../support/api.ts'
import { freshPostgres, hasPostgres } from '../support/database.ts'
import { FIRE_EVENTS, openDelivery } from '../support/nodes.ts'
import { runSql } from '../support/postgres.ts'
import { startProcess } from '../support/process.ts'

const staleAfter = (seconds) => ({ env: { CRONFIRE_NODE_STALE_SECONDS: String(seconds) } })

/** A node with a webhook under way, and a second one that would wait five minutes for a silent node. */
async function twoNodes(job = {}) {
  const database = await freshPostgres()
  onTestFinished(database.drop)
  const sql = (text) => runSql(database.databaseUrl, text)
  const owner = await startProcess(database, staleAfter(300))
  const start = await owner.eventCursor()
  const delivery = await openDelivery(owner, job)
  const other = await startProcess(database, staleAfter(300))
  /** The second node's heartbeats, which come a second apart: a clock that slows down with the machine. */
  const beats = async () => (await sql('SELECT beats FROM "Node" ORDER BY id DESC LIMIT 1'))[0].beats
  return { database, sql, owner, other, start, beats, ...delivery }
}

test.runIf(hasPostgres)(
  "a killed node's webhook is claimed within five heartbeats, and sent under its id",
  async () => {
    const { sql, owner, other, beats, fireId, requests } = await twoNodes()
    await sql(`CREATE TABLE claims (beats int);
    CREATE FUNCTION note_claim() RETURNS trigger LANGUAGE plpgsql AS
      'BEGIN INSERT INTO claims SELECT beats FROM "Node" WHERE id = NEW."leasedTo"; RETURN NULL; END';
    CREATE TRIGGER note_claim AFTER UPDATE ON "Task" FOR EACH ROW EXECUTE FUNCTION note_claim()`)

    await owner.kill('SIGKILL')
    const atDeath = await beats()

    const again = await until(() => requests[1])
    const [claim] = await sql('SELECT beats FROM claims')
    expect(claim.beats - atDeath).toBeLessThanOrEqual(5)
    expect([again.headers['webhook-id'], again.raw]).toEqual([fireId, requests[0].raw])
    again.response.end()
    await expect
      .poll(() => other.fire(fireId))
      .toMatchObject({ delivery: { attempts: 2 }, result: { status: 'SUCCESS' } })
  },
)

test.runIf(hasPostgres)("a killed node's last try is not repeated, and is reported as lost", async () => {
  const { owner, other, fireId, requests } = await twoNodes({ policy: { maxAttempts: 1 } })

  await owner.kill('SIGKILL')

  await expect.poll(() => other.fire(fireId)).toMatchObject({ result: { status: 'UNKNOWN', reason: 'OWNER_LOST' } })
  const { notifications } = await other.query('{ notifications { nodes { kind fire { id } } } }')
  expect(notifications.nodes).toEqual([{ kind: 'LOSS', fire: { id: fireId } }])
  expect(requests).toHaveLength(1)
})

test.runIf(hasPostgres)('a frozen node keeps its delivery until it is stale, and on waking is fenced off', async () => {
  const { database, owner, other, start, beats, fireId, requests } = await twoNodes()
  const { events } = other.subscribe(FIRE_EVENTS, { after: start })

  owner.child.kill('SIGSTOP')
  const atFreeze = await beats()
  await until(async () => (await beats()) > atFreeze + 4)
  expect(requests).toHaveLength(1)

  await startProcess(database, staleAfter(3))
  const again = await until(() => requests[1])
  expect(again.headers['webhook-id']).toBe(fireId)

  // The old owner wakes to a refusal, which would end the fire. Its clean stop has it store all that it can.
  requests[0].response.writeHead(400).end()
  owner.child.kill('SIGCONT')
  await expect.poll(() => other.query('{ scheduler { nodes } }')).toEqual({ scheduler: { nodes: 3 } })
  expect(await owner.kill('SIGTERM')).toMatchObject({ code: 0 })
  expect(await other.fire(fireId)).toMatchObject({ status: 'RUNNING', delivery: { attempts: 2, lastError: null } })

  again.response.end()
  await until(() => events.at(-1)?.to === 'FINISHED')
  expect(events.map(({ to, resultStatus }) => resultStatus ?? to)).toEqual(['PENDING', 'RUNNING', 'SUCCESS'])
})
