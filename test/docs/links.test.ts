import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { CODE_BLOCK, MANUAL, ROOT, read } from './pages.ts'

const PAGES = ['README.md', 'CHANGELOG.md', 'bench/README.md', ...MANUAL]

const proseOf = (page) => read(page).replace(CODE_BLOCK, '')

/** As GitHub makes them from headings. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  )

const linksOf = (page) =>
  [...proseOf(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    page,
    file: path ? join(dirname(page), path) : page,
    anchor,
  }))

test('every link leads to a file, and every anchor to a heading', () => {
  const links = PAGES.flatMap(linksOf)
  expect(links.filter(({ anchor }) => anchor)).not.toEqual([])
  const resolves = ({ file, anchor }) => existsSync(join(ROOT, file)) && (!anchor || anchorsOf(file).includes(anchor))
  expect(links.filter((link) => !resolves(link))).toEqual([])
})

test('the README leads to every page of the manual', () => {
  const linked = linksOf('README.md').map(({ file }) => file)
  expect(MANUAL.filter((page) => !linked.includes(page))).toEqual([])
})
