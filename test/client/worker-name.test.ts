import { randomUUID } from 'node:crypto'
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { holdWorkerName } from '../../src/client/agent/worker-name.ts'

afterEach(() => vi.unstubAllEnvs())

describe('the default worker name', () => {
  it('differs between two live workers of one agent', () => {
    const agentId = randomUUID()
    const warn = vi.fn()
    const workers = [holdWorkerName(agentId, warn), holdWorkerName(agentId, warn)]
    for (const worker of workers) onTestFinished(worker.release)
    expect(workers[0].name).not.toBe(workers[1].name)
    expect(warn).not.toHaveBeenCalled()
  })

  it('is still unique, with a warning, where no file can be written', () => {
    vi.stubEnv('TMPDIR', '/no/such/folder')
    const warn = vi.fn()
    expect(holdWorkerName('agent', warn).name).not.toBe(holdWorkerName('agent', warn).name)
    expect(warn.mock.calls[0][0].message).toContain('Set workerName')
  })
})
