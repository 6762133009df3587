import type * as Model from '../../domain/model.ts'
import { notificationListing } from '../../store/listings.ts'
import { builder, enumOf } from '../builder.ts'
import { connectionOf, listPage, pageArgs } from '../connection.ts'
import { required } from '../loaders.ts'
import { CronJob, checkedId, Fire, Node, Notification } from './refs.ts'

export const NotificationKind = enumOf('NotificationKind', 'What a notification is about.', {
  LOSS: 'Work that should have happened did not, or nobody knows whether it did.',
  SKIP: "An occurrence was skipped by the job's policy or by its agent.",
  AUTO_PAUSE: 'The job paused itself.',
  RECOVERY: 'The job succeeded again after losses.',
  OVERRUN: 'A fire has run past `warnAfterSeconds`, or looks stuck. It goes on.',
})

Notification.implement({
  description: 'Something that the operator should know. It is stored once, and holds no content.',
  interfaces: [Node],
  fields: (t) => ({
    kind: t.expose('kind', { type: NotificationKind }),
    summary: t.exposeString('summary'),
    cronJob: t.field({ type: CronJob, resolve: ({ cronJobId }, _, { load }) => required(load.job(cronJobId)) }),
    fire: t.field({ type: Fire, nullable: true, resolve: ({ fireId }, _, { load }) => load.fire(fireId) }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
  }),
})

const NotificationConnection = connectionOf(Notification)

builder.queryFields((t) => ({
  notifications: t.field({
    type: NotificationConnection,
    access: 'everyone',
    description: 'Notifications, newest first.',
    args: { cronJobId: t.arg.id({ description: 'Of this job and the rest of its lineage.' }), ...pageArgs(t.arg) },
    resolve(_, { cronJobId, ...page }, context) {
      const listing = notificationListing(checkedId(cronJobId, 'CronJob', 'cronJobId'))
      return listPage<Model.Notification>(context, 'Notification', page, listing)
    },
  }),
}))
