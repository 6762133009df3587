// Never run: `npm run typecheck` fails if a marked line compiles.
import { builder } from '../../../src/graphql/builder.ts'

const resolve = () => 1
const subscribe = async function* () {}

builder.queryField('declared', (t) => t.int({ access: 'everyone', resolve }))
// @ts-expect-error A query says who may use it.
builder.queryField('forgotten', (t) => t.int({ resolve }))

builder.mutationField('declared', (t) => t.int({ access: 'admins', resolve }))
// @ts-expect-error So does a mutation.
builder.mutationField('forgotten', (t) => t.int({ resolve }))

builder.subscriptionField('declared', (t) => t.int({ access: 'agents', subscribe, resolve }))
// @ts-expect-error So does a subscription.
builder.subscriptionField('forgotten', (t) => t.int({ subscribe, resolve }))
