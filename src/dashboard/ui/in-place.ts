import { useState } from 'react'

export type Placed<Row> = { row: Row; gone: boolean }

/** Each earlier row where it was, as it is now or as it was last seen, and then the new ones. */
export function keepInPlace<Row extends { id: string }>(earlier: Placed<Row>[], rows: Row[]): Placed<Row>[] {
  const places = new Map(earlier.map(({ row }) => [row.id, { row, gone: true }]))
  for (const row of rows) places.set(row.id, { row, gone: false })
  return [...places.values()]
}

/** The rows of a list with buttons, none of which may slide under the pointer. Give each page of it its own `key`. */
export function useRowsInPlace<Row extends { id: string }>(rows: Row[], arrange = (rows: Row[]) => rows) {
  const [state, setState] = useState({ rows, placed: keepInPlace([], arrange(rows)) })
  if (state.rows !== rows) setState({ rows, placed: keepInPlace(state.placed, arrange(rows)) })
  return state.placed
}

/** Whether `offered` has ever been true. A button that was once there stays, disabled, so that no other takes its place. */
export function useEverOffered(offered: boolean) {
  const [ever, setEver] = useState(offered)
  if (offered && !ever) setEver(true)
  return ever
}
