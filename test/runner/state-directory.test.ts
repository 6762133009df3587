import { chmodSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { dirname } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { AgentRuns, prepareStateDirectory } from '../../src/runner/state-directory.ts'
import { scratchDirectory } from '../support/database.ts'

const modeOf = (path) => statSync(path).mode & 0o777

test('the default state directory is private, and no link in its place is followed', () => {
  const [temporary, elsewhere] = [scratchDirectory(), scratchDirectory()]
  vi.stubEnv('TMPDIR', temporary)
  onTestFinished(() => vi.unstubAllEnvs())
  const path = prepareStateDirectory()
  chmodSync(path, 0o777)
  expect(modeOf(prepareStateDirectory())).toBe(0o700)
  rmSync(path, { recursive: true })
  symlinkSync(elsewhere, path)
  expect(() => prepareStateDirectory()).toThrow(/it is a link.*CRONFIRE_STATE_DIR/)
})

test('a command’s files are private in a directory that others may read, and leave nothing behind', () => {
  const shared = scratchDirectory()
  chmodSync(shared, 0o755)
  const run = new AgentRuns(prepareStateDirectory(shared), 'agent').add({ claimToken: 'secret' })
  expect([dirname(run.path), run.path].map(modeOf)).toEqual([0o700, 0o700])
  run.remove()
  expect(readdirSync(shared, { recursive: true })).toEqual(['agent'])
})
