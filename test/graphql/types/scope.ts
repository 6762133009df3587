// Never run: `npm run typecheck` fails if a marked line compiles. The line before each shows that the rest of it is right.
import type { Sql } from '../../../src/db/db.ts'
import { scopeOf } from '../../../src/domain/access/scope.ts'
import type { Period } from '../../../src/domain/fire/statistics.ts'
import type { Actor } from '../../../src/domain/model.ts'
import { builder } from '../../../src/graphql/builder.ts'
import type { Context } from '../../../src/graphql/context.ts'
import { CronJob, checkedId } from '../../../src/graphql/schema/refs.ts'
import { sumEverything } from '../../../src/store/fire/statistics.ts'
import { fireListing, idListing } from '../../../src/store/listings.ts'
import { countRows, readRows, readSlice } from '../../../src/store/pages.ts'

export function storeReads(sql: Sql, principal: Actor, period: Period) {
  const [scope, fires, slice] = [scopeOf(principal), fireListing({}), { end: 'newest', limit: 1 } as const]

  readSlice(sql, scope, fires, slice)
  // @ts-expect-error A listing needs a scope.
  readSlice(sql, fires, slice)

  countRows(sql, scope, fires)
  // @ts-expect-error So does a count.
  countRows(sql, fires)
  // @ts-expect-error A principal is not one.
  countRows(sql, principal, fires)

  sumEverything(sql, scope, period)
  // @ts-expect-error So does a statistic.
  sumEverything(sql, period)

  readRows(sql, scope, idListing('Fire', []))
  // @ts-expect-error A table cannot be listed until it says which of its rows lie in a scope.
  readRows(sql, scope, idListing('IdempotencyKey', []))
}

export function resolverReads(context: Context) {
  context.find
  // @ts-expect-error A resolver is offered no database.
  context.db

  context.events
  // @ts-expect-error Nor the whole feed.
  context.feed
}

builder.objectField(CronJob, 'other', (t) =>
  t.field({
    type: CronJob,
    nullable: true,
    args: { id: t.arg.id({ required: true }) },
    resolve(job, { id }, { find, load }) {
      load.principal(job.createdById)
      // @ts-expect-error An id from the request is no link.
      load.principal(id)
      // @ts-expect-error Not even a well-formed one.
      load.job(checkedId(id, 'CronJob'))
      return find.job(id)
    },
  }),
)
