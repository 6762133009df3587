import { Fragment, useLayoutEffect, useRef, useState } from 'react'
import { exactTime } from '../ui/format.ts'
import type { Row } from './live-log.ts'

const PAGE = 500
/** A browser takes seconds to lay out a line of megabytes. */
const LONGEST_LINE = 4000

type Props = {
  rows: Row[]
  /** What was searched for, as one group. */
  pattern?: RegExp
  /** The number of the line to begin at. */
  focus?: number
  labelOf?: (row: Row) => string
  onPick(number: number): void
}

function Text({ text, pattern }: { text: string; pattern?: RegExp }) {
  const from = pattern && text.length > LONGEST_LINE ? Math.max(text.search(pattern) - 200, 0) : 0
  const short = `${from > 0 ? '…' : ''}${text.slice(from, from + LONGEST_LINE)}${text.length > from + LONGEST_LINE ? '…' : ''}`
  const pieces = pattern ? short.split(pattern) : [short]
  return pieces.map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece))
}

/** A page of lines. It stays at the end of a growing log until the reader leaves that. */
export function LogWindow({ rows, pattern, focus, labelOf, onPick }: Props) {
  const focused = rows.findIndex(({ number }) => number === focus)
  const [pinned, setPinned] = useState(pattern ? 0 : focused < 0 ? null : Math.max(focused - 5, 0))
  const box = useRef<HTMLElement>(null)
  const lastPage = Math.max(rows.length - PAGE, 0)
  const first = pinned ?? lastPage
  const page = rows.slice(first, first + PAGE)

  useLayoutEffect(() => {
    if (pinned === null) box.current?.scrollTo({ top: box.current.scrollHeight })
  })

  function onScroll({ currentTarget: { scrollTop, clientHeight, scrollHeight } }: { currentTarget: HTMLElement }) {
    const isAtEnd = scrollHeight - scrollTop - clientHeight < 8
    if (!isAtEnd) setPinned(first)
    else if (first === lastPage) setPinned(null)
  }

  const go = (label: string, to: number | null, isPossible: boolean) => (
    <button
      type="button"
      className="button"
      disabled={!isPossible}
      onClick={() => {
        setPinned(to)
        box.current?.scrollTo({ top: 0 })
      }}
    >
      {label}
    </button>
  )

  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section className="log" aria-label="Lines" ref={box} tabIndex={0} onScroll={onScroll}>
        {page.map((row, index) => {
          const [label, before] = [labelOf?.(row), page[index - 1]]
          return (
            <Fragment key={row.number}>
              {label && label !== (before && labelOf?.(before)) && <div className="log-part">{label}</div>}
              <div className="log-line" data-tone={row.isGap ? 'warning' : row.number === focus ? 'active' : undefined}>
                {pattern ? (
                  <button type="button" title="Show it among its neighbours" onClick={() => onPick(row.number)}>
                    {row.number}
                  </button>
                ) : (
                  <span title={exactTime(row.at)}>{row.number}</span>
                )}
                <samp>
                  <Text text={row.text} pattern={pattern} />
                </samp>
              </div>
            </Fragment>
          )
        })}
        {rows.length === 0 && <p className="log-note">No line matches.</p>}
      </section>
      {rows.length > PAGE && (
        <div className="log-pages">
          {go('Start', 0, first > 0)}
          {go('Earlier', Math.max(first - PAGE, 0), first > 0)}
          {go('Later', Math.min(first + PAGE, lastPage), first < lastPage)}
          {go('End', null, pinned !== null)}
        </div>
      )}
    </>
  )
}
