import './log.css'
import { Download, Search } from 'lucide-react'
import { useDeferredValue, useMemo, useState } from 'react'
import { useViewer } from '../shell/viewer.ts'
import { Card } from '../ui/page.tsx'
import { type Row, useLiveLog } from './live-log.ts'
import { LogWindow } from './log-window.tsx'

type Props = { id: string; step?: string }

/** The log of a fire or of one of its steps. Without any lines it is not there. */
export function Log({ id, step }: Props) {
  return useViewer().role === 'VIEWER' ? null : <LiveLog key={`${id} ${step}`} id={id} step={step} />
}

const partOf = ({ step, attempt }: Row) => (step ? `${step}, try ${attempt}` : `Try ${attempt}`)

function partsOf(rows: Row[]): string[] {
  const changes = rows.filter(
    ({ step, attempt }, at) => step !== rows[at - 1]?.step || attempt !== rows[at - 1]?.attempt,
  )
  return [...new Set(changes.map(partOf))]
}

function download(name: string, rows: Row[]) {
  const href = URL.createObjectURL(new Blob([rows.map(({ text }) => `${text}\n`).join('')], { type: 'text/plain' }))
  Object.assign(document.createElement('a'), { href, download: name }).click()
  URL.revokeObjectURL(href)
}

function LiveLog({ id, step }: Props) {
  const all = useLiveLog(id, step)
  const [typed, setTyped] = useState('')
  const [part, setPart] = useState('')
  const [focus, setFocus] = useState<number>()
  const search = useDeferredValue(typed).trim()
  const parts = useMemo(() => partsOf(all), [all])
  const pattern = useMemo(
    () => (search ? new RegExp(`(${search.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i') : undefined),
    [search],
  )
  const ofPart = useMemo(() => (part ? all.filter((row) => partOf(row) === part) : all), [all, part])
  const rows = useMemo(() => (pattern ? ofPart.filter(({ text }) => pattern.test(text)) : ofPart), [ofPart, pattern])
  if (all.length === 0) return null

  const total = `${ofPart.length.toLocaleString('en')} ${ofPart.length === 1 ? 'line' : 'lines'}`
  return (
    <Card
      title={step ? `Log of ${step}` : 'Log'}
      aside={<small>{pattern ? `${rows.length.toLocaleString('en')} of ${total}` : total}</small>}
    >
      <div className="toolbar">
        <div className="search">
          <Search />
          <input
            type="search"
            aria-label="Search the log"
            placeholder="Search the log"
            value={typed}
            onChange={({ target }) => {
              setTyped(target.value)
              setFocus(undefined)
            }}
          />
        </div>
        {parts.length > 1 && (
          <select aria-label="Part of the log" value={part} onChange={({ target }) => setPart(target.value)}>
            <option value="">Everything</option>
            {parts.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
        <button type="button" className="button" onClick={() => download(`${id}.log`, ofPart)}>
          <Download /> Download
        </button>
      </div>
      {all[0]?.number !== 1 && (
        <p className="log-note">The first lines no longer fit this page. “cronfire logs” prints them.</p>
      )}
      <LogWindow
        key={`${part} ${search}`}
        rows={rows}
        pattern={pattern}
        focus={focus}
        labelOf={parts.length > 1 && !part ? partOf : undefined}
        onPick={(number) => {
          setTyped('')
          setFocus(number)
        }}
      />
    </Card>
  )
}
