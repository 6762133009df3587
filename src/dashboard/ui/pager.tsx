import { ChevronLeft, ChevronRight } from 'lucide-react'
import type { MouseEvent, ReactNode } from 'react'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { useUrlState } from './url-state.ts'

const PAGE_SIZE = 25

const PagerFragment = graphql(`
  fragment Pager_pageInfo on PageInfo { hasNextPage hasPreviousPage startCursor endCursor }
`)

/** The connection arguments for the page that the address names. */
export function usePage() {
  const url = useUrlState()
  const before = url.get('before')
  return before ? { last: PAGE_SIZE, before } : { first: PAGE_SIZE, after: url.get('after') || null }
}

/** Tells one page of a list from another. */
export const usePageKey = () => JSON.stringify(usePage())

type PagerProps = { pageInfo: FragmentType<typeof PagerFragment>; summary?: ReactNode; byAge?: boolean }

export function Pager({ pageInfo, summary, byAge = true }: PagerProps) {
  const { hasNextPage, hasPreviousPage, startCursor, endCursor } = readFragment(PagerFragment, pageInfo)
  const url = useUrlState()
  const paged = Boolean(url.get('after') || url.get('before'))
  if (!paged && !hasNextPage && !summary) return null

  /** A page is read from its first row, which may be far above these buttons. */
  const turnTo = (cursor: Record<string, string | null | undefined>) => (event: MouseEvent) => {
    const list = event.currentTarget.closest('.card')
    if (list && list.getBoundingClientRect().top < 0) list.scrollIntoView()
    url.set(cursor)
  }

  return (
    <div className="pager" data-repeats>
      <span className="muted">{summary}</span>
      {paged && (
        <button type="button" className="button quiet" onClick={turnTo({})}>
          {byAge ? 'Newest' : 'First'}
        </button>
      )}
      {(paged || hasNextPage) && (
        <>
          <button
            type="button"
            className="button"
            disabled={!hasPreviousPage}
            onClick={turnTo({ before: startCursor })}
          >
            <ChevronLeft /> {byAge ? 'Newer' : 'Previous'}
          </button>
          <button type="button" className="button" disabled={!hasNextPage} onClick={turnTo({ after: endCursor })}>
            {byAge ? 'Older' : 'Next'} <ChevronRight />
          </button>
        </>
      )}
    </div>
  )
}
