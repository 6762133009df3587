import { useState } from 'react'
import { createPortal } from 'react-dom'
import { useViewer } from '../shell/viewer.ts'
import { SelectField } from '../ui/fields.tsx'
import type { Binding } from '../ui/form.ts'
import { PoolDialog } from './pool-dialog.tsx'
import { usePoolNames } from './pools.ts'

/** A name has no blanks around it, so this is no pool's. */
const NEW = ' new'

export function PoolPicker({ label, onChange, ...select }: Binding<string> & { label: string }) {
  const [adding, setAdding] = useState(false)
  const { mayApprove } = useViewer()
  // A job may spell its pool's name in another letter case.
  const others = usePoolNames('cache-and-network')?.filter((name) => name.toLowerCase() !== select.value.toLowerCase())
  const names = [select.value, ...(others ?? [])].filter(Boolean).sort((a, b) => a.localeCompare(b))
  return (
    <>
      <SelectField
        label={label}
        hint="Limits how many run at once, across jobs."
        options={{
          '': 'None',
          ...Object.fromEntries(names.map((name) => [name, name])),
          ...(mayApprove && { [NEW]: 'New pool…' }),
        }}
        onChange={(name) => (name === NEW ? setAdding(true) : onChange(name))}
        {...select}
      />
      {adding &&
        // A form cannot hold a form, and React would hand this one's submission on to the editor's.
        createPortal(
          <div onSubmit={(event) => event.stopPropagation()}>
            <PoolDialog onSaved={onChange} onClose={() => setAdding(false)} />
          </div>,
          document.body,
        )}
    </>
  )
}
