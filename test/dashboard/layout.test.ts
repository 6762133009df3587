import { expect, test } from 'vitest'
import { layOut } from '../../src/dashboard/workflows/layout.ts'

test.each([
  [2, 'x'],
  [3, 'x'],
  [8, 'y'],
])('%i steps side by side are drawn in the order in which they were written', (count, axis) => {
  const middle = Array.from({ length: count }, (_, index) => index + 1)
  const { centres } = layOut([[], ...middle.map(() => [0]), middle])
  const drawn = middle.toSorted((one, other) => centres[one][axis] - centres[other][axis])
  expect(drawn).toEqual(middle)
  expect(new Set(middle.map((step) => centres[step][axis])).size).toBe(count)
})
