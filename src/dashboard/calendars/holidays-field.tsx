import { X } from 'lucide-react'
import { useQuery } from 'urql'
import { graphql } from '../generated/index.ts'
import { SelectField } from '../ui/fields.tsx'
import type { Binding } from '../ui/form.ts'

const RegionsQuery = graphql(`
  query HolidayRegions { holidayRegions { code name } }
`)

export function HolidaysField({ value: codes, error, onChange }: Binding<string[]>) {
  const regions = useQuery({ query: RegionsQuery })[0].data?.holidayRegions ?? []
  const names = Object.fromEntries(
    regions.toSorted((a, b) => a.name.localeCompare(b.name)).map(({ code, name }) => [code, name]),
  )
  return (
    <div className="group">
      <SelectField
        label="Public holidays"
        options={{ '': regions.length > 0 ? 'Add a country or region…' : 'Loading…', ...names }}
        value=""
        error={error}
        hint="Observed days are included. The data is from date-holidays (CC BY-SA 4.0)."
        onChange={(code) => code && onChange([...new Set([...codes, code])])}
      />
      {codes.length > 0 && (
        <div className="actions">
          {codes.map((code) => (
            <button
              key={code}
              type="button"
              className="button small"
              aria-label={`Remove ${names[code] ?? code}`}
              onClick={() => onChange(codes.filter((other) => other !== code))}
            >
              {names[code] ?? code} <X />
            </button>
          ))}
        </div>
      )}
    </div>
  )
}
