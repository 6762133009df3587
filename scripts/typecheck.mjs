// Checks the types of every source project. Run `npm run build` first: it generates some of them.
import { existsSync } from 'node:fs'
import { run } from './tools.mjs'

const projects = ['.', 'src/dashboard', 'scripts', 'bench', 'chaos'].map((folder) => `${folder}/tsconfig.json`)
for (const project of projects.filter(existsSync)) run(`tsc --noEmit --project ${project}`)
