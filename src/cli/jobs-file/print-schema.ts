import { jsonSchemaText } from './schema.ts'

process.stdout.write(jsonSchemaText())
