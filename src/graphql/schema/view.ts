import { SECOND } from '../../domain/time.ts'
import { builder } from '../builder.ts'

builder.subscriptionField('viewOutdated', (t) =>
  t.field({
    type: 'DateTime',
    access: 'everyone',
    description:
      "The time now, and again within two seconds of a change that makes no event: of the suspension, the caller's own tenant's or service's principals, calendars, pools, workflows or quotas, a mute, the expiry of a confirmation or an incident, the deletion of a job, or the jobs that an agent may see. Read again what is on show. Not from the feed: it has no cursor.",
    subscribe(_, __, context) {
      const { caller, find, events, ended } = context
      // A deletion leaves no row to compare.
      let deletions = 0
      ended().addEventListener(
        'abort',
        caller.db.hints.on(`deleted:${find.homeId ?? ''}`, () => deletions++),
      )
      const read = async () => ({ key: `${deletions} ${await find.viewDigest(context.now)}`, at: context.now })
      return events.poll({ read, keyOf: ({ key }) => key, everyMs: 2 * SECOND })
    },
    resolve: ({ at }) => at,
  }),
)
