import { inputSchemaOf, type Action as Shape } from '../../targets/action/actions.ts'
import { builder } from '../builder.ts'
import { FEW } from '../field-options.ts'

const Action = builder.objectRef<Shape>('Action').implement({
  description: 'A function that the operator has registered with the server.',
  fields: (t) => ({
    name: t.exposeString('name'),
    description: t.exposeString('description', { nullable: true }),
    inputSchema: t.field({
      type: 'JSON',
      nullable: true,
      description: 'Its input, as JSON Schema.',
      resolve: inputSchemaOf,
    }),
    timeoutSeconds: t.exposeFloat('timeoutSeconds'),
    safeToRepeat: t.exposeBoolean('safeToRepeat', { description: 'Whether it is run again after a throw or a crash.' }),
  }),
})

builder.queryField('actions', (t) =>
  t.field({
    type: [Action],
    items: FEW,
    access: 'everyone',
    description: 'The actions of this server. An agent sees them only if it may target them.',
    resolve: (_, __, { actions }) => actions,
  }),
)
