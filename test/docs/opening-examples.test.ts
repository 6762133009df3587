import { expect, test } from 'vitest'
import { follow } from './follow.ts'
import { blocksIn, MANUAL, read } from './pages.ts'

/** These explain or judge the product, or walk through a program in examples/ that has a test of its own. */
const NOT_REFERENCE = /\/(architecture|choosing|guarantees|performance|building-a-dashboard|etl)\.md$/
const PAGES = MANUAL.filter((page) => !NOT_REFERENCE.test(page))

/** The blocks above a page's first heading or, in a guide, in all its numbered steps too. */
const openingOf = (page) => blocksIn(read(page).split(/^## (?!\d)/m)[0])

test('every reference page opens with an example', () => {
  const runs = ({ language }) => language === 'sh' || language === 'graphql'
  expect(PAGES.filter((page) => !openingOf(page).some(runs))).toEqual([])
})

for (const page of PAGES) test(`the example that opens ${page} works`, { tags: 'long' }, () => follow(openingOf(page)))

test.for([
  ['a command that fails before the last', [['sh', 'cronfire add --no-such-option\ntrue']], 'unknown option'],
  [
    'other output',
    [
      ['sh', 'echo one'],
      ['text', 'two'],
    ],
    'to match',
  ],
  ['a refused mutation', [['graphql', 'mutation { savePool(input: { name: "a" }) { userErrors { code } } }']], 'equal'],
  ['code that nothing runs', [['js', 'run()']], 'cannot be run'],
])('an example with %s fails', { tags: 'long' }, async ([, blocks, message]) => {
  await expect(follow(blocks.map(([language, code]) => ({ language, code })))).rejects.toThrow(message)
})
