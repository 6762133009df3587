import { Ban, Pause, Play } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useClient } from 'urql'
import type { Problem } from '../api/action.ts'
import { explain } from '../api/client.ts'
import type { CronJobFilter } from '../generated/graphql.ts'
import { graphql } from '../generated/index.ts'
import { RefusalDialog } from '../ui/dialog.tsx'
import { number } from '../ui/format.ts'
import { type BulkAction, BulkDialog } from './bulk-dialog.tsx'
import type { Chosen, Selection } from './selection.ts'

const MatchingQuery = graphql(`
  query MatchingJobs($filter: CronJobFilter, $after: String) {
    cronJobs(filter: $filter, first: 100, after: $after) {
      nodes { id lineageId name }
      pageInfo { hasNextPage endCursor }
    }
  }
`)

type BarProps = { selection: Selection; filter: CronJobFilter; total?: number }

/** Lies over the foot of the list while any job is ticked, so that no row moves. */
export function SelectionBar({ selection, filter, total = 0 }: BarProps) {
  const client = useClient()
  const [opened, setOpened] = useState<{ action: BulkAction; jobs: Chosen[] }>()
  const [reading, setReading] = useState(false)
  const [problems, setProblems] = useState<Problem[]>([])
  const { jobs } = selection

  const readPage = (after?: string | null) =>
    client.query(MatchingQuery, { filter, after }, { requestPolicy: 'network-only' }).toPromise()

  /** Names each job now, so that none which comes to match later is affected unseen. */
  async function selectAll() {
    setReading(true)
    const all: Chosen[] = []
    for (let after: string | null | undefined; ; ) {
      const { data, error } = await readPage(after)
      if (error) setProblems([{ message: explain(error) }])
      if (!data) break
      all.push(...data.cronJobs.nodes)
      after = data.cronJobs.pageInfo.endCursor
      if (data.cronJobs.pageInfo.hasNextPage) continue
      selection.set(all, true)
      break
    }
    setReading(false)
  }

  const button = (action: BulkAction, icon: ReactNode) => (
    <button type="button" className="button" disabled={reading} onClick={() => setOpened({ action, jobs })}>
      {icon} {action}
    </button>
  )
  return (
    <>
      {jobs.length > 0 && (
        <section className="selection-bar" aria-label="Selection">
          <div className="actions">
            <strong role="status">{number(jobs.length)} selected</strong>
            <button type="button" className="button quiet" onClick={selection.clear}>
              Clear
            </button>
            {total > jobs.length && (
              <button type="button" className="button quiet" disabled={reading} onClick={selectAll}>
                Select all {number(total)} that match
              </button>
            )}
          </div>
          <div className="actions">
            {button('Pause', <Pause />)}
            {button('Resume', <Play />)}
            {button('Cancel', <Ban />)}
          </div>
        </section>
      )}
      {opened && <BulkDialog {...opened} onDone={selection.clear} onClose={() => setOpened(undefined)} />}
      <RefusalDialog action={{ problems, setProblems }} />
    </>
  )
}
