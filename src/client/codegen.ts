import { readFileSync } from 'node:fs'
import type { CodegenConfig } from '@graphql-codegen/cli'
import {
  buildSchema,
  type GraphQLField,
  type GraphQLType,
  getNamedType,
  isInterfaceType,
  isLeafType,
  isObjectType,
  isRequiredArgument,
  Kind,
  OperationTypeNode,
  parse,
} from 'graphql'
import { spec } from '../spec/index.ts'
import { selections } from './selections.ts'

const FRAGMENTS = `${readFileSync('src/client/fragments.graphql', 'utf8')}
  fragment Schedule on Schedule { ${selections.schedule} }
  fragment Target on Target { ${selections.target} }
  fragment Policy on Policy { ${selections.policy} }`

/** As plain data, which costs the command line's start and the dashboard's first page next to nothing. */
const SPEC = `import type { Spec } from '../../spec/index.ts'
export const spec: Spec = ${JSON.stringify(spec)}`

const schema = buildSchema(readFileSync('schema.graphql', 'utf8'))
const typesWithFragment = parse(FRAGMENTS)
  .definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION)
  .map((fragment) => fragment.name.value)

function rootFields(kind: OperationTypeNode) {
  return Object.values(schema.getRootType(kind)?.getFields() ?? {})
}

function selection(wrapped: GraphQLType): string {
  const type = getNamedType(wrapped)
  if (isLeafType(type)) return ''
  if (typesWithFragment.includes(type.name)) return `{ ...${type.name} }`
  const fields = isObjectType(type) || isInterfaceType(type) ? Object.values(type.getFields()) : []
  // A connection's edges only repeat its nodes, and a field that needs an argument is for one's own queries.
  const selected = fields
    .filter(({ name, args }) => name !== 'edges' && !args.some(isRequiredArgument))
    .map((field) => `${field.name} ${selection(field.type)}`)
  return `{ ${isObjectType(type) ? '' : '__typename'} ${selected.join(' ')} }`
}

function operation(kind: OperationTypeNode, { name, args, type }: GraphQLField<unknown, unknown>) {
  const list = (items: string[]) => (items.length > 0 ? `(${items.join(', ')})` : '')
  const variables = list(args.map((arg) => `$${arg.name}: ${arg.type}`))
  const values = list(args.map((arg) => `${arg.name}: $${arg.name}`))
  return `${kind} ${name}${variables} { ${name}${values} ${selection(type)} }`
}

/** Lists the generated documents by root field, which is all that the ready-made methods need. */
function documentTable(kind: OperationTypeNode) {
  const rows = rootFields(kind).map(({ name }) => `${name}: ${name.charAt(0).toUpperCase()}${name.slice(1)}Document`)
  return `export const ${kind}Documents = { ${rows.join(', ')} }`
}

const kinds = Object.values(OperationTypeNode)
const plugins = ['typescript', 'typescript-operations', 'typed-document-node']

const config: CodegenConfig = {
  schema: 'schema.graphql',
  ignoreNoDocuments: true,
  config: {
    // Strings, so that importing the client does not load `graphql`.
    documentMode: 'string',
    useTypeImports: true,
    enumsAsTypes: true,
    skipTypename: true,
    strictScalars: true,
    scalars: { DateTime: { input: 'string | Date', output: 'string' }, Date: 'string', JSON: 'unknown' },
  },
  generates: {
    'src/client/generated/spec.ts': { plugins: [{ add: { content: SPEC } }] },
    'src/client/generated/graphql.ts': {
      documents: [FRAGMENTS, ...kinds.flatMap((kind) => rootFields(kind).map((field) => operation(kind, field)))],
      plugins: [...plugins, { add: { placement: 'append', content: kinds.map(documentTable) } }],
    },
    'src/cli/generated/graphql.ts': { documents: [FRAGMENTS, 'src/cli/**/*.graphql'], plugins },
  },
}

export default config
