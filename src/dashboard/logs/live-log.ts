import { useEffect, useState } from 'react'
import { useClient } from 'urql'
import { type LogLine, LogLines, shownText } from '../../client/log-lines.ts'
import { hasCode } from '../api/client.ts'
import { graphql } from '../generated/index.ts'

const LogAppended = graphql(`
  subscription LogAppended($id: ID!, $step: String, $after: String) {
    logAppended(id: $id, step: $step, after: $after) { cursor at fireId step attempt droppedBytes text }
  }
`)

const RENDER_MS = 150
const RETRY_MS = 2000
/** More than the log of one try can hold. A line counts for its objects too. */
const MOST_WEIGHT = 64 * 1024 * 1024
const LINE_WEIGHT = 24

export interface Row extends Pick<LogLine, 'step' | 'attempt' | 'at'> {
  number: number
  text: string
  isGap: boolean
}

function rowOf(line: LogLine, number: number): Row {
  const { step, attempt, at, droppedBytes } = line
  return { step, attempt, at, number, text: shownText(line), isGap: Boolean(droppedBytes) }
}

const weightOf = ({ text }: Row) => text.length + LINE_WEIGHT

/** The lines of a fire's log, as it grows. Of more than a page can hold, the oldest give way. */
export function useLiveLog(id: string, step?: string): Row[] {
  const client = useClient()
  const [shown, setShown] = useState<Row[]>([])

  useEffect(() => {
    const assembly = new LogLines()
    const seen = new Set<string>()
    let rows: Row[] = []
    let [count, weight] = [0, 0]
    let after: string | undefined
    let rendering: number | undefined
    let retrying: number | undefined

    function render() {
      rendering = undefined
      let surplus = 0
      for (const row of rows) {
        if (weight <= MOST_WEIGHT) break
        weight -= weightOf(row)
        surplus++
      }
      if (surplus > 0) rows = rows.slice(surplus)
      setShown(rows.concat(assembly.unfinished.map((line, index) => rowOf(line, count + index + 1))))
    }

    const subscribe = () =>
      client.subscription(LogAppended, { id, step, after }).subscribe(({ data, error }) => {
        if (error && !hasCode(error, 'NOT_FOUND', 'FORBIDDEN')) retrying ??= window.setTimeout(retry, RETRY_MS)
        const chunk = data?.logAppended
        // A socket that comes back repeats the subscription as it was first sent.
        if (!chunk || seen.has(chunk.cursor)) return
        after = chunk.cursor
        seen.add(after)
        for (const line of assembly.add(chunk)) {
          const row = rowOf(line, ++count)
          rows.push(row)
          weight += weightOf(row)
        }
        rendering ??= window.setTimeout(render, RENDER_MS)
      })

    function retry() {
      retrying = undefined
      subscription.unsubscribe()
      subscription = subscribe()
    }

    let subscription = subscribe()
    return () => {
      subscription.unsubscribe()
      clearTimeout(rendering)
      clearTimeout(retrying)
      setShown([])
    }
  }, [client, id, step])

  return shown
}
