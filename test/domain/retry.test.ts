import { expect, test } from 'vitest'
import { scheduledFireId } from '../../src/domain/ids.ts'
import { retryTime } from '../../src/domain/task/retry.ts'
import { countBy } from '../engine/support.ts'

test.each([1, 2, 5])('1,000 tries number %i that failed together return evenly over half a backoff', (attempts) => {
  const least = 1000 * 2 ** (attempts - 1)
  const returns = Array.from({ length: 1000 }, (_, k) => {
    const id = scheduledFireId(String(k).padStart(16, '0'), new Date(0))
    const waitMs = +retryTime({ task: { id, kind: 'PUSH', attempts, maxAttempts: 15 } }, new Date(0))
    return { tenth: Math.floor((20 * (waitMs - least)) / least) }
  })
  const counts = countBy(returns, 'tenth')
  expect(Object.keys(counts).join('')).toBe('0123456789')
  expect(Math.max(...Object.values(counts))).toBeLessThan(150)
})
