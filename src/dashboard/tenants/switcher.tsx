import './tenants.css'
import { Building2, Check, ChevronsUpDown } from 'lucide-react'
import { type SyntheticEvent, useState } from 'react'
import { createPortal } from 'react-dom'
import { useLocation } from 'wouter'
import { useSteadyQuery } from '../api/live-query.ts'
import { chooseTenant } from '../api/tenant.ts'
import { graphql } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import { useDebounced } from '../ui/debounce.ts'
import { CloseButton, Dialog } from '../ui/dialog.tsx'
import { TextField } from '../ui/fields.tsx'
import { Loaded } from '../ui/states.tsx'

// An exact key may be part of thousands of newer ones, so it is looked up by itself.
const MatchesQuery = graphql(`
  query TenantMatches($search: String!) {
    exact: tenant(key: $search) { id key }
    tenants(search: $search, first: 8) { nodes { id key } pageInfo { hasNextPage } }
  }
`)

const ALL = 'All tenants'

export function TenantSwitcher() {
  const { tenant } = useViewer()
  const [open, setOpen] = useState(false)
  return (
    <>
      <button type="button" className="button switcher" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        <Building2 />
        <span className="visually-hidden">Working in:</span> <span className="truncate">{tenant?.key ?? ALL}</span>
        <ChevronsUpDown />
      </button>
      {/* Inside the sidebar, accessibility checkers take the page to cover it. */}
      {open &&
        createPortal(<SwitchDialog current={tenant?.key ?? null} onClose={() => setOpen(false)} />, document.body)}
    </>
  )
}

function SwitchDialog({ current, onClose }: { current: string | null; onClose: () => void }) {
  const [path, navigate] = useLocation()
  const [typed, setTyped] = useState('')
  const search = useDebounced(typed.trim())
  const result = useSteadyQuery({ query: MatchesQuery, variables: { search } })
  const { exact, tenants } = result.data ?? {}
  const keys = [...new Set([...(exact ? [exact] : []), ...(tenants?.nodes ?? [])].map(({ key }) => key))]

  function choose(key: string | null) {
    onClose()
    // A list exists in every tenant. A job, a fire or a page of a list does not.
    navigate(/^\/(fires|inbox|admin)/.exec(path)?.[0] ?? '/')
    chooseTenant(key)
  }

  function chooseTyped(event: SyntheticEvent) {
    event.preventDefault()
    const isCurrent = search === typed.trim() && !result.reading
    if (isCurrent && keys[0] && (exact || keys.length === 1)) choose(keys[0])
  }

  const option = (key: string | null) => (
    <li key={key}>
      <button type="button" className="button quiet" aria-current={key === current} onClick={() => choose(key)}>
        <span className="truncate">{key ?? ALL}</span> {key === current && <Check />}
      </button>
    </li>
  )
  const more = tenants?.pageInfo.hasNextPage && 'These are the newest. Type more of the key to find another.'
  return (
    <Dialog title="Work in a tenant" onClose={onClose}>
      <form onSubmit={chooseTyped}>
        <TextField label="Search by key" name="search" value={typed} onChange={setTyped} />
      </form>
      <Loaded result={result}>
        {() => (
          <div className="tenant-options">
            <ul>{[null, ...keys].map(option)}</ul>
            <small role="status">{keys.length === 0 ? 'No tenant matches.' : more}</small>
          </div>
        )}
      </Loaded>
      <CloseButton onClose={onClose} />
    </Dialog>
  )
}
