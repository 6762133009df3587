import { createRequire } from 'node:module'
import { maskUrls } from './mask.ts'
import { dim, type Line, printable, type Span, spansOf, textOf } from './text.ts'

export interface Column<Row> {
  title: string
  cell(row: Row): Line
  /** What becomes of it in a terminal that is too narrow. Columns are dropped from the right, then cut. */
  whenNarrow?: 'drop' | 'cut'
}

const GAP = 2
const NARROWEST_CUT = 12
const ROOMY_CUT = 28

let stringWidth: typeof import('string-width') | undefined

/** The library is slow to load, and ASCII and the mark of a cut do not need it. */
function widthOf(line: Line): number {
  const text = printable(spansOf(line).map(textOf).join(''))
  if (/^[ -~…]*$/.test(text)) return text.length
  stringWidth ??= createRequire(import.meta.url)('string-width') as typeof import('string-width')
  return stringWidth.default(text)
}

export function table<Row>(rows: readonly Row[], columns: Column<Row>[], maxWidth: number): Line[] {
  const laidOut = columns.map(({ title, cell, whenNarrow }) => {
    const cells = [dim(title), ...rows.map((row) => masked(cell(row)))]
    return { cells, whenNarrow, width: cells.reduce((widest, line) => Math.max(widest, widthOf(line)), 0) }
  })
  const shown = narrowed(laidOut, maxWidth)
  return Array.from({ length: rows.length + 1 }, (_, index) =>
    shown.flatMap(({ cells, width }, position) => {
      const cell = cut(cells[index] ?? '', width)
      return position === shown.length - 1 ? cell : pad(cell, width + GAP)
    }),
  )
}

/** Before a cell is measured and cut: what is left of a URL may no longer be known for one. */
function masked(line: Line): Span[] {
  return spansOf(line).map((span) =>
    typeof span === 'string' ? maskUrls(span) : { ...span, text: maskUrls(span.text) },
  )
}

function narrowed<Sized extends { width: number; whenNarrow?: string }>(columns: Sized[], maxWidth: number): Sized[] {
  const capped = (list: Sized[], cap: number) =>
    list.map((column) => (column.whenNarrow === 'cut' ? { ...column, width: Math.min(column.width, cap) } : column))
  const fits = (list: Sized[]) => list.reduce((sum, { width }) => sum + width + GAP, -GAP) <= maxWidth
  if (fits(columns)) return columns

  let kept = columns
  for (const column of columns.filter(({ whenNarrow }) => whenNarrow === 'drop').reverse()) {
    if (!fits(capped(kept, ROOMY_CUT))) kept = kept.filter((other) => other !== column)
  }
  let cap = maxWidth
  while (cap > NARROWEST_CUT && !fits(capped(kept, cap))) cap--
  return capped(kept, cap)
}

function cut(line: Line, width: number): Span[] {
  if (widthOf(line) <= width) return spansOf(line)
  let text = ''
  for (const { segment } of new Intl.Segmenter().segment(spansOf(line).map(textOf).join(''))) {
    if (widthOf(text + segment) >= width) break
    text += segment
  }
  const [first = ''] = spansOf(line)
  return [typeof first === 'string' ? `${text}…` : { ...first, text: `${text}…` }]
}

export function pad(line: Line, width: number): Span[] {
  return [...spansOf(line), ' '.repeat(Math.max(0, width - widthOf(line)))]
}

/** A label, then the lines of its value. Empty lines, and labels left with none, are not shown. */
export type Field = [label: string, ...lines: (Line | null | undefined | false)[]]

export function fields(list: Field[]): Line[] {
  const filled = list
    .map(([label, ...lines]) => ({ label, lines: lines.filter((line): line is Line => Boolean(line)) }))
    .filter(({ lines }) => lines.length > 0)
  const width = Math.max(...filled.map(({ label }) => widthOf(label))) + GAP
  return filled.flatMap(({ label, lines }) =>
    lines.map((line, index) => [...pad(index === 0 ? dim(label) : '', width), ...spansOf(line)]),
  )
}
