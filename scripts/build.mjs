// Generates, compiles and bundles into dist. It is also `prepare`, so npm runs it after an install.
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { BUILD_STAMP, run, sourceFingerprint } from './tools.mjs'

if (!existsSync('node_modules/typescript')) {
  console.error(
    'The build needs the dev dependencies: run `npm ci --include=dev`, then `npm prune --omit=dev` if you like.',
  )
  process.exit(1)
}

const builtFrom = sourceFingerprint()
rmSync('dist', { recursive: true, force: true })

// `generate` never runs the schema engine, but the CLI downloads it unless this names an existing file.
run('prisma generate', { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' })

const codegenConfigs = readdirSync('src').map((name) => `src/${name}/codegen.ts`)
for (const config of codegenConfigs.filter(existsSync)) run(`graphql-codegen --config ${config}`)

// Types are `npm run typecheck`'s business: a start should not wait for them.
run('tsc --noCheck')

if (existsSync('src/dashboard/vite.config.ts')) {
  // Under a test runner's NODE_ENV, Vite would bundle React's development build.
  run('vite build --config src/dashboard/vite.config.ts', { NODE_ENV: 'production' })
}

const { bin } = JSON.parse(readFileSync('package.json', 'utf8'))
for (const file of Object.values(bin).filter(existsSync)) chmodSync(file, 0o755)

writeFileSync(BUILD_STAMP, builtFrom)
