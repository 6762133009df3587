import { Search } from 'lucide-react'
import { useUrlState } from './url-state.ts'

/** Edits the address's `search`. */
export function SearchBox({ label, placeholder = label }: { label: string; placeholder?: string }) {
  const url = useUrlState()
  return (
    <div className="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={placeholder}
        value={url.get('search')}
        onChange={({ target }) => url.set({ search: target.value }, { replace: true })}
      />
    </div>
  )
}
