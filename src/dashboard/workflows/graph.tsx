import './workflows.css'
import { useEffect, useId, useMemo, useRef } from 'react'
import type { Look } from '../ui/badge.tsx'
import { layOut, NODE } from './layout.ts'

export type GraphNode<Key> = { key: Key; name: string; after: readonly Key[]; look: Look }

type GraphProps<Key> = { nodes: GraphNode<Key>[]; selected?: Key; onSelect: (key: Key) => void }

/** Steps as buttons, with an arrow from each to those that come after it. */
export function StepGraph<Key extends string | number>({ nodes, selected, onSelect }: GraphProps<Key>) {
  const places = new Map(nodes.map(({ key }, index) => [key, index]))
  const indexesOf = (keys: readonly Key[]) => keys.flatMap((key) => places.get(key) ?? [])
  // A live run is read again and again, and keeps its shape.
  const shape = JSON.stringify(nodes.map(({ after }) => indexesOf(after)))
  const { width, height, centres, edges } = useMemo(() => layOut(JSON.parse(shape)), [shape])
  const arrow = useId()
  const frame = useRef<HTMLDivElement>(null)
  const centre = centres[nodes.findIndex(({ key }) => key === selected)]

  useEffect(() => {
    const { current } = frame
    if (centre) current?.scrollTo(centre.x - current.clientWidth / 2, centre.y - current.clientHeight / 2)
  }, [centre])

  return (
    <div className="graph" ref={frame}>
      <fieldset aria-label="Steps" style={{ width, height }}>
        <svg width={width} height={height} aria-hidden="true">
          <marker id={arrow} viewBox="0 0 6 6" refX="6" refY="3" markerWidth="5" markerHeight="5" orient="auto">
            <path d="M0 0L6 3L0 6z" />
          </marker>
          {edges.map(({ key, path }) => (
            <path key={key} d={path} markerEnd={`url(#${arrow})`} />
          ))}
        </svg>
        {nodes.map(({ key, name, look: { label, tone, icon: Icon } }, index) => {
          const { x = 0, y = 0 } = centres[index] ?? {}
          return (
            <button
              key={key}
              type="button"
              data-tone={tone}
              title={name}
              aria-pressed={key === selected}
              style={{ ...NODE, left: x - NODE.width / 2, top: y - NODE.height / 2 }}
              onClick={() => onSelect(key)}
            >
              <Icon /> <strong className="truncate">{name}</strong> <small className="truncate">{label}</small>
            </button>
          )
        })}
      </fieldset>
    </div>
  )
}
