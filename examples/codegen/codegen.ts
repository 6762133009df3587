import { createRequire } from 'node:module'
import type { CodegenConfig } from '@graphql-codegen/cli'

const config: CodegenConfig = {
  schema: createRequire(import.meta.url).resolve('cronfire/schema.graphql'),
  documents: 'upcoming.ts',
  emitLegacyCommonJSImports: false,
  generates: {
    'generated/': {
      preset: 'client',
      config: {
        useTypeImports: true,
        enumsAsTypes: true,
        scalars: { DateTime: 'string', Date: 'string', JSON: 'unknown' },
      },
    },
  },
}

export default config
