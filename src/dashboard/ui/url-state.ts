import { useSearchParams } from 'wouter'
import { useSearch } from 'wouter/use-browser-location'

/** Filters and paging live in the address, so that every view can be linked to and gone back to. */
export function useUrlState() {
  const [, setParams] = useSearchParams()
  // wouter's own copy is decoded twice, which turns a typed "%41" into "A".
  const params = new URLSearchParams(useSearch())

  /** A new query string. A cursor belongs to the list it came from, so any change drops the old one. */
  function withValues(values: Record<string, string | null | undefined>) {
    const next = new URLSearchParams(location.search)
    for (const [name, value] of Object.entries({ after: null, before: null, ...values })) {
      if (value) next.set(name, value)
      else next.delete(name)
    }
    return next
  }

  return {
    get: (name: string) => params.get(name) ?? '',
    /** The value if it is one of the options' keys: an address may hold anything. */
    choice: <Key extends string>(name: string, options: Record<Key, unknown>) =>
      keysOf(options).find((key) => key === params.get(name)),
    set: (values: Record<string, string | null | undefined>, { replace = false } = {}) =>
      setParams(withValues(values), { replace }),
    /** For a value that the list does not depend on, so that its page stays. */
    setBeside: (values: Record<string, string>) =>
      setParams(withValues({ after: params.get('after'), before: params.get('before'), ...values }), { replace: true }),
  }
}

export const keysOf = <Key extends string>(record: Record<Key, unknown>) => Object.keys(record) as Key[]
