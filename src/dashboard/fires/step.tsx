import type { ReactNode } from 'react'
import { ExactNumber } from '../../json.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { useViewer } from '../shell/viewer.ts'
import type { Look } from '../ui/badge.tsx'
import { exactTime, json, words } from '../ui/format.ts'
import { Time } from '../ui/time.tsx'

type StepProps = { name: string; look: Look; at?: string | null; children?: ReactNode }

/** One stop on a timeline. */
export function Step({ name, look: { label, tone, icon: Icon }, at, children }: StepProps) {
  return (
    <li className="step" aria-label={name}>
      <span className="step-icon" data-tone={tone}>
        <Icon />
      </span>
      <div className="step-header">
        <h3>{name}</h3>
        <strong>{label}</strong>
        {at && <Time at={at} format={exactTime} />}
      </div>
      <div className="step-body">{children}</div>
    </li>
  )
}

const ReportFragment = graphql(`
  fragment Report_result on RunResult { reason summary output }
`)

export function Report({ result }: { result: FragmentType<typeof ReportFragment> }) {
  const { reason, summary, output } = readFragment(ReportFragment, result)
  const { role } = useViewer()
  return (
    <>
      {(reason || summary) && (
        <p>
          {reason && <span className="tag">{words(reason)}</span>} {summary}
        </p>
      )}
      {output != null && <Output output={output} />}
      {role === 'VIEWER' && <small>Your role cannot read a run’s own summary or output.</small>}
    </>
  )
}

/** Text of several lines, such as a command's stderr, is unreadable inside JSON, so it stands by itself. */
export function Output({ output }: { output: NonNullable<unknown> }) {
  if (typeof output !== 'object' || Array.isArray(output) || output instanceof ExactNumber)
    return typeof output === 'string' ? <Excerpt text={output} fromEnd /> : <Excerpt text={json(output)} />
  const { texts = [], rest } = Object.groupBy(Object.entries(output), ([, value]) =>
    typeof value === 'string' && value.includes('\n') ? 'texts' : 'rest',
  )
  return (
    <>
      {texts.map(([name, text]) => (
        <figure key={name}>
          <figcaption>{name}</figcaption>
          <Excerpt text={String(text)} fromEnd />
        </figure>
      ))}
      {rest && <Excerpt text={json(Object.fromEntries(rest))} />}
    </>
  )
}

/** Long output scrolls in its place. What a program printed opens at its end, where it says how it went. */
function Excerpt({ text, fromEnd }: { text: string; fromEnd?: boolean }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <pre className="excerpt" data-from-end={fromEnd} tabIndex={0}>
      {text}
    </pre>
  )
}

export function LastError({ error }: { error?: string | null }) {
  return error && <pre data-tone="danger">Last error: {error}</pre>
}
