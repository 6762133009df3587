import type * as Model from '../../domain/model.ts'
import { auditListing } from '../../store/listings.ts'
import { builder, enumOf } from '../builder.ts'
import { connectionOf, pageArgs, readPage } from '../connection.ts'
import { required } from '../loaders.ts'
import { CronJob, Principal } from './refs.ts'

const AuditAction = enumOf('AuditAction', 'What was done to a job.', {
  CREATE: '',
  UPDATE: '',
  DUPLICATE: '',
  PAUSE: '',
  RESUME: '',
  SET_GRANT: '',
  SKIP: 'An occurrence was skipped, or the skips were taken back.',
  CALENDAR: 'One of its calendars was changed.',
  STOP_BACKFILL: '',
  REQUEST: 'A confirmation was requested.',
  APPROVE: 'A confirmation was approved, and its action carried out.',
  REJECT: 'A confirmation was rejected.',
})

const AuditEntry = builder.objectRef<Model.AuditEntry>('AuditEntry').implement({
  description: 'Who did what to a job.',
  fields: (t) => ({
    id: t.exposeID('id'),
    action: t.expose('action', { type: AuditAction }),
    summary: t.exposeString('summary'),
    cronJob: t.field({
      type: CronJob,
      description: 'For an update, the replacement.',
      resolve: ({ cronJobId }, _, { load }) => required(load.job(cronJobId)),
    }),
    principal: t.field({
      type: Principal,
      nullable: true,
      description: 'Null for the system.',
      resolve: ({ principalId }, _, { load }) => load.principal(principalId),
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
  }),
})

const AuditEntryConnection = connectionOf(AuditEntry)

builder.objectField(CronJob, 'auditLog', (t) =>
  t.field({
    type: AuditEntryConnection,
    description: 'Who did what to the lineage, newest first.',
    args: pageArgs(t.arg),
    resolve: (job, page, { find }) =>
      readPage('AuditEntry', page, (slice) =>
        find.sliceOfJob<Model.AuditEntry>('audit', job.lineageId, auditListing, slice),
      ),
  }),
)
