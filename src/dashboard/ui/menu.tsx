import { Ellipsis } from 'lucide-react'
import { type ReactNode, useId } from 'react'

/** Buttons that are seldom needed. A dialog that one of them opens belongs outside, as the menu hides all it holds. */
export function Menu({ label, children }: { label: string; children: ReactNode }) {
  const id = useId()
  return (
    <>
      <button type="button" className="button square" aria-label={label} title={label} popoverTarget={id}>
        <Ellipsis />
      </button>
      {/* It closes first, so that a dialog gives the focus back to the button above. */}
      <div id={id} className="menu" popover="auto" onClickCapture={({ currentTarget }) => currentTarget.hidePopover()}>
        {children}
      </div>
    </>
  )
}
