/** A place in the feed: behind event `index` of a page or, without one, behind the whole page. */
export interface Cursor {
  position: number
  index?: number
}

export class CursorError extends Error {
  constructor(
    readonly code: 'BAD_CURSOR' | 'CURSOR_EXPIRED',
    message: string,
  ) {
    super(message)
  }
}

export const expired = () =>
  new CursorError(
    'CURSOR_EXPIRED',
    'after is older than the events that are kept. Query again with eventCursor, and subscribe behind that.',
  )

export const formatCursor = ({ position, index }: Cursor): string =>
  index === undefined ? `e${position}` : `e${position}.${index}`

export function parseCursor(text: string): Cursor {
  const [, position, index] = /^e(\d{1,15})(?:\.(\d{1,6}))?$/.exec(text) ?? []
  if (!position) throw new CursorError('BAD_CURSOR', "after is neither an event's cursor nor an eventCursor.")
  return { position: Number(position), index: index === undefined ? undefined : Number(index) }
}
