// Checks the types of every source project, and the tests of what must not compile.
// Run `npm run build` first: it generates some of them.
import { existsSync } from 'node:fs'
import { run } from './tools.mjs'

const projects = ['.', 'src/dashboard', 'scripts', 'bench', 'chaos', 'test/graphql/types'].map(
  (folder) => `${folder}/tsconfig.json`,
)
for (const project of projects.filter(existsSync)) run(`tsc --noEmit --project ${project}`)
