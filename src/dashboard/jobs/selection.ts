import { useState } from 'react'

export type Chosen = { id: string; lineageId: string; name: string }

export type Selection = ReturnType<typeof useSelection>

/** The ticked jobs, by lineage. They stay ticked from page to page, but not under another filter. */
export function useSelection(filter: object, onPage: Chosen[]) {
  const key = JSON.stringify(filter)
  const none = { key, jobs: new Map<string, Chosen>() }
  const [state, setState] = useState(none)
  if (state.key !== key) setState(none)

  // A row that has been edited since stands for what it now shows.
  const jobs = [...state.jobs.values()].map((job) => onPage.find((row) => row.lineageId === job.lineageId) ?? job)
  function set(rows: Chosen[], ticked: boolean) {
    setState((before) => {
      // All that match may arrive after the filter has changed.
      if (before.key !== key) return before
      const next = new Map(before.jobs)
      for (const row of rows) {
        if (ticked) next.set(row.lineageId, row)
        else next.delete(row.lineageId)
      }
      return { key, jobs: next }
    })
  }
  return { jobs, set, has: ({ lineageId }: Chosen) => state.jobs.has(lineageId), clear: () => set(jobs, false) }
}
