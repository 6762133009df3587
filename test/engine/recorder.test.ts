import { expect, onTestFinished, test, vi } from 'vitest'
import { Changes } from '../../src/domain/changes.ts'
import { Recorder } from '../../src/engine/delivery/recorder.ts'

test('what was never sent goes back with the next batch, however many outcomes keep coming', async () => {
  const batches = []
  const push = () => ({ id: 'push', lineageId: null, work: { task: { kind: 'PUSH', attempts: 1, push: {} } } })
  const addOutcomes = () => {
    for (let k = 0; k < 500; k++) recorder.add(push(), { attempt: { kind: 'success' }, endedAt: new Date() })
  }
  const dispatcher = {
    gates: { waiting: 0, noteStored() {} },
    forget() {},
    async change(_, record) {
      const batch = await record({ changes: new Changes(new Date()) })
      if (batches.push(batch) < 3) addOutcomes()
      return batch
    },
  }
  const recorder = new Recorder({ log: console }, dispatcher)
  const unsent = push()
  addOutcomes()
  recorder.add(unsent, null)
  recorder.loop.start()
  onTestFinished(() => recorder.loop.stop())
  await vi.waitUntil(() => batches.length >= 3)
  expect(batches.findIndex((batch) => batch.includes(unsent))).toBe(0)
})
