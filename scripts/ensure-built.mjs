// Installs and builds whatever is missing or stale, so that a fresh clone needs only `npm start`.
import { existsSync, readFileSync } from 'node:fs'
import { BUILD_STAMP, run, sourceFingerprint } from './tools.mjs'

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'))

function checkNode() {
  const oldest = readJson('package.json').engines.node.replace('>=', '')
  if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) >= 0) return
  console.error(`cronfire needs Node ${oldest} or later, and this is Node ${process.versions.node}.`)
  process.exit(1)
}

/** Compares the lockfile with npm's own record, which it writes last, so an install made by hand counts too. */
function isInstalled() {
  const record = 'node_modules/.package-lock.json'
  if (!existsSync(record)) return false
  const installed = readJson(record).packages
  return Object.entries(readJson('package-lock.json').packages).every(([path, { version, optional }]) => {
    if (path === '' || (optional && !installed[path])) return true
    return installed[path]?.version === version && existsSync(path)
  })
}

const isBuilt = () => existsSync(BUILD_STAMP) && readFileSync(BUILD_STAMP, 'utf8') === sourceFingerprint()

checkNode()
if (!isInstalled()) {
  console.log('Installing packages and building, which takes a minute…')
  run('npm ci --include=dev --no-audit --no-fund')
}
// The install builds too, through `prepare`, unless npm is set to ignore scripts.
if (!isBuilt()) {
  console.log('Building…')
  await import('./build.mjs')
}
