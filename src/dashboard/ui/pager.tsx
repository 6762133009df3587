import { ChevronLeft, ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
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

export function Pager({ pageInfo, summary }: { pageInfo: FragmentType<typeof PagerFragment>; summary?: ReactNode }) {
  const { hasNextPage, hasPreviousPage, startCursor, endCursor } = readFragment(PagerFragment, pageInfo)
  const url = useUrlState()
  const paged = Boolean(url.get('after') || url.get('before'))
  if (!paged && !hasNextPage && !summary) return null

  return (
    <div className="pager" data-repeats>
      <span className="muted">{summary}</span>
      {paged && (
        <button type="button" className="button quiet" onClick={() => url.set({})}>
          Newest
        </button>
      )}
      {(paged || hasNextPage) && (
        <>
          <button
            type="button"
            className="button"
            disabled={!hasPreviousPage}
            onClick={() => url.set({ before: startCursor })}
          >
            <ChevronLeft /> Newer
          </button>
          <button
            type="button"
            className="button"
            disabled={!hasNextPage}
            onClick={() => url.set({ after: endCursor })}
          >
            Older <ChevronRight />
          </button>
        </>
      )}
    </div>
  )
}
