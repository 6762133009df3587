import { describeTarget, isPulled } from '../../domain/job/target.ts'
import { type TargetKind as Kind, type Target as Shape, targetKinds, targetOutlines } from '../../spec/targets.ts'
import { builder, enumOf } from '../builder.ts'
import { outputFields } from './from-spec.ts'

export { CONTENT } from './from-spec.ts'

const undescribed = Object.fromEntries(targetKinds.map(({ kind }) => [kind, ''])) as Record<Kind, string>

export const TargetKind = enumOf('TargetKind', 'A kind of target.', undescribed)

export const Target = builder.interfaceRef<Shape>('Target').implement({
  description: 'What a fire is delivered to.',
  resolveType: ({ kind }) => targetOutlines[kind].typeName,
  fields: (t) => ({
    description: t.string({
      description: 'The target in words, without content.',
      resolve(target, _, { load }) {
        const named = isPulled(target)
          ? load.principal(target.agentId)
          : target.kind === 'WORKFLOW' && load.workflow(target.workflowId)
        return named ? named.then((row) => describeTarget(target, row?.name)) : describeTarget(target)
      },
    }),
  }),
})

for (const { typeName, api, fields, computed = {} } of targetKinds) {
  const type = builder.objectRef<Shape>(typeName).implement({
    description: api.output,
    interfaces: [Target],
    fields: (t) => outputFields(t, fields),
  })
  if (fields.some(({ name }) => name === 'timeoutSeconds')) {
    builder.objectField(type, 'timeLimitSeconds', (t) =>
      t.int({
        nullable: true,
        description: '`timeoutSeconds` with one type for all targets, so that a query can select it on several.',
        resolve: (target) => ('timeoutSeconds' in target ? target.timeoutSeconds : null),
      }),
    )
  }
  if (typeName === 'PingTarget') {
    const description = 'The secret URL to call. Null for a replaced job, and for those who may not manage the job.'
    builder.objectField(type, 'url', (t) =>
      t.string({ description, nullable: true, resolve: (ping) => Reflect.get(ping, 'url') }),
    )
  }
  for (const [name, { description, of }] of Object.entries(computed)) {
    builder.objectField(type, name, (t) => t.string({ description, resolve: of }))
  }
}
