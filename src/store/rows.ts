import type { Sql } from '../db/db.ts'
import type { Backfill, Channel, Confirmation, Fire, Incident, Principal, Run, Workflow } from '../domain/model.ts'
import type { Message, Notification, Prisma } from '../generated/client.ts'

const rowsOf =
  <Row>(table: Prisma.ModelName) =>
  async (sql: Sql, ids: readonly string[]): Promise<Row[]> =>
    ids.length === 0 ? [] : sql.query(`SELECT * FROM "${table}" WHERE id = ANY($1)`, [ids])

export const findBackfills = rowsOf<Backfill>('Backfill')
export const findChannels = rowsOf<Channel>('Channel')
export const findConfirmations = rowsOf<Confirmation>('Confirmation')
export const findFires = rowsOf<Fire>('Fire')
export const findIncidents = rowsOf<Incident>('Incident')
export const findMessages = rowsOf<Message>('Message')
export const findNotifications = rowsOf<Notification>('Notification')
export const findPrincipals = rowsOf<Principal>('Principal')
export const findRuns = rowsOf<Run>('WorkflowRun')
export const findWorkflows = rowsOf<Workflow>('Workflow')
