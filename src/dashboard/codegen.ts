import type { CodegenConfig } from '@graphql-codegen/cli'

export default {
  schema: 'schema.graphql',
  documents: ['src/dashboard/**/*.{ts,tsx}', '!src/dashboard/generated/**'],
  generates: {
    'src/dashboard/generated/': {
      preset: 'client',
      // It is no hook, so it should not be named like one.
      presetConfig: { fragmentMasking: { unmaskFunctionName: 'readFragment' } },
      config: { useTypeImports: true, enumsAsTypes: true, scalars: { DateTime: 'string', JSON: 'unknown' } },
    },
  },
} satisfies CodegenConfig
