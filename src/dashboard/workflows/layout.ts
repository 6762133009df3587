import { Graph, layout } from '@dagrejs/dagre'

export const NODE = { width: 148, height: 50 }
const WIDEST = 760
/** Past so many arrows, those that others imply are left out. */
const READABLE_EDGES = 60

type Point = { x: number; y: number }

/** For each step, the positions of those that it comes after. */
export type Shape = number[][]

/** All that the step comes after, directly or not. */
export function earlierThan<Key>(key: Key, afterOf: (key: Key) => readonly Key[]): Set<Key> {
  const found = new Set(afterOf(key))
  for (const each of found) for (const earlier of afterOf(each)) found.add(earlier)
  return found
}

function withoutImplied(shape: Shape): Shape {
  const earlier = shape.map((_, index) => earlierThan(index, (each) => shape[each] ?? []))
  return shape.map((after) => after.filter((one) => !after.some((other) => earlier[other]?.has(one))))
}

/** A curve that rounds off the corners between the points. */
function pathThrough(points: Point[]): string {
  const parts = points.map(({ x, y }, index) => {
    const next = points[index + 1]
    if (index === 0 || !next) return `${index === 0 ? 'M' : 'L'}${x} ${y}`
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`
  })
  return parts.join('')
}

function arrange(shape: Shape, rankdir: 'TB' | 'LR') {
  const graph = new Graph().setGraph({ rankdir, nodesep: 14, ranksep: 34, marginx: 16, marginy: 16 })
  for (const index of shape.keys()) graph.setNode(String(index), { ...NODE })
  // Of the steps that follow one, dagre draws the last that it was given first.
  for (const [index, after] of [...shape.entries()].reverse())
    for (const from of after) graph.setEdge(String(from), String(index), {})
  layout(graph)
  return {
    width: Number(graph.graph().width),
    height: Number(graph.graph().height),
    centres: shape.map((_, index): Point => graph.node(String(index))),
    edges: graph.edges().map((edge) => ({ key: `${edge.v} ${edge.w}`, path: pathThrough(graph.edge(edge).points) })),
  }
}

/** From the top down or, with many steps side by side, from left to right. */
export function layOut(shape: Shape) {
  const shown = shape.flat().length > READABLE_EDGES ? withoutImplied(shape) : shape
  const downwards = arrange(shown, 'TB')
  return downwards.width > WIDEST ? arrange(shown, 'LR') : downwards
}
