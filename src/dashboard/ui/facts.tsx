import { Check, Copy } from 'lucide-react'
import { type ReactNode, useState } from 'react'

export function Facts({ children }: { children: ReactNode }) {
  return <dl className="facts">{children}</dl>
}

/** A label and its value, which goes below it if `long`; nothing, if there is no value. */
export function Fact({ label, long, children }: { label: string; long?: boolean; children: ReactNode }) {
  if (children == null || children === false || children === '') return null
  return (
    <div className={long ? 'long' : undefined}>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  )
}

export function Copyable({ text, label, shown = text }: { text: string; label: string; shown?: string }) {
  const [copied, setCopied] = useState(false)
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(true))
  return (
    <span className="copyable">
      <code>{shown}</code>
      {/* Browsers offer no clipboard to a page on plain HTTP. */}
      {isSecureContext && (
        <button
          type="button"
          className="button icon"
          aria-label={copied ? 'Copied' : `Copy ${label}`}
          onClick={copy}
          onBlur={() => setCopied(false)}
        >
          {copied ? <Check /> : <Copy />}
        </button>
      )}
    </span>
  )
}
