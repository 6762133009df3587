import type { CodegenConfig } from '@graphql-codegen/cli'
import { selections } from '../client/selections.ts'

const DEFINITION = `fragment Definition_job on CronJob {
  id version createdAt ${selections.job}
  schedule { ${selections.schedule} }
  except { calendars { id name } periods { from until } shift timezone }
  target { ${selections.target} }
  policy { ${selections.policy} }
}
fragment Definition_step on WorkflowStep { ${selections.step} }`

export default {
  schema: 'schema.graphql',
  documents: [DEFINITION, 'src/dashboard/**/*.{ts,tsx}', '!src/dashboard/generated/**'],
  generates: {
    'src/dashboard/generated/': {
      preset: 'client',
      // It is no hook, so it should not be named like one.
      presetConfig: { fragmentMasking: { unmaskFunctionName: 'readFragment' } },
      config: {
        useTypeImports: true,
        enumsAsTypes: true,
        scalars: { DateTime: 'string', Date: 'string', JSON: 'unknown' },
      },
    },
  },
} satisfies CodegenConfig
