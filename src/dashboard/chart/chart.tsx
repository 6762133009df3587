import './chart.css'
import { type KeyboardEvent, useState } from 'react'
import { OUTCOMES } from '../fires/outcome.ts'
import type { Chart_TallyFragment as Tally } from '../generated/graphql.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { clockTime, day, dayAndMinute, duration, number, plural } from '../ui/format.ts'
import { axisTop, SERIES, TallyFragment } from './series.ts'

const ChartFragment = graphql(`
  fragment Chart_statistics on Statistics {
    bucketSeconds
    total { ...Chart_tally }
    buckets { ...Chart_tally }
  }
`)

const compact = new Intl.NumberFormat(undefined, { notation: 'compact' }).format
const percent = (part: number, whole: number) => `${(100 * part) / whole}%`
const present = (tally: Tally) => SERIES.filter(({ count }) => count(tally) > 0)

function inWords(tally: Tally) {
  const results = present(tally).map(({ outcome, count }) => `${count(tally)} ${OUTCOMES[outcome].label.toLowerCase()}`)
  const late = tally.maxLatenessMs == null ? [] : [`up to ${duration(tally.maxLatenessMs)} late`]
  return `${dayAndMinute(tally.start)}: ${[...results, ...late].join(', ') || 'no fires'}`
}

/** Results above, lateness below. The pointer or the arrow keys pick a bucket, and the legend then gives its figures. */
export function Chart({ statistics }: { statistics: FragmentType<typeof ChartFragment> }) {
  const { bucketSeconds, ...tallies } = readFragment(ChartFragment, statistics)
  const buckets = readFragment(TallyFragment, tallies.buckets)
  const total = readFragment(TallyFragment, tallies.total)
  const [picked, pick] = useState<number>()
  const bucket = picked === undefined ? undefined : buckets[picked]
  const last = buckets.length - 1

  const topFires = axisTop(buckets.map(({ fires }) => fires))
  const topLateness = axisTop(buckets.map(({ maxLatenessMs }) => maxLatenessMs ?? 0))
  const tickLabel = bucketSeconds < 3600 ? clockTime : day
  // Ten minutes, four hours, a day or four days.
  const tickEvery = bucketSeconds === 60 ? 10 : 8
  const hasTick = ({ start }: Tally, index: number) =>
    (Date.parse(start) / 1000 / bucketSeconds) % tickEvery === 0 && index < last - 1

  function move(event: KeyboardEvent) {
    const from = picked ?? last
    const to = { ArrowLeft: from - 1, ArrowRight: from + 1, Home: 0, End: last }[event.key]
    if (to === undefined) return
    event.preventDefault()
    pick(Math.min(Math.max(to, 0), last))
  }

  return (
    <div className="chart">
      <Legend tally={bucket ?? total} heading={bucket ? dayAndMinute(bucket.start) : plural(total.fires, 'fire')} />
      <div
        className="plot"
        role="slider"
        tabIndex={0}
        aria-label="Results and lateness over time"
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={picked ?? last}
        aria-valuetext={inWords(bucket ?? buckets[last] ?? total)}
        onKeyDown={move}
        onBlur={() => pick(undefined)}
        onPointerLeave={() => pick(undefined)}
      >
        <div className="axis">
          <span>{compact(topFires)}</span>
          <span>{compact(topFires / 2)}</span>
          <span>0</span>
          <span>{duration(topLateness)}</span>
          <span>0</span>
        </div>
        {buckets.map((tally, index) => (
          <div key={tally.start} className="bucket" data-picked={index === picked} onPointerEnter={() => pick(index)}>
            <div className="results">
              {present(tally).map(({ outcome, count }) => (
                <i key={outcome} data-series={outcome} style={{ height: percent(count(tally), topFires) }} />
              ))}
            </div>
            <div className="lateness">
              {tally.meanLatenessMs != null && (
                <>
                  <i data-series="max" style={{ height: percent(tally.maxLatenessMs ?? 0, topLateness) }} />
                  <i data-series="mean" style={{ height: percent(tally.meanLatenessMs, topLateness) }} />
                </>
              )}
            </div>
            {hasTick(tally, index) && <span className="tick">{tickLabel(tally.start)}</span>}
          </div>
        ))}
      </div>
      <LatenessLegend tally={bucket ?? total} />
      <RunTimeLegend tally={bucket ?? total} />
    </div>
  )
}

function Legend({ tally, heading }: { tally: Tally; heading: string }) {
  return (
    <p className="legend results-legend">
      <strong>{heading}</strong>
      {present(tally)
        .toReversed()
        .map(({ outcome, count }) => (
          <span key={outcome}>
            <i data-series={outcome} /> <b>{number(count(tally))}</b> {OUTCOMES[outcome].label.toLowerCase()}
          </span>
        ))}
    </p>
  )
}

function LatenessLegend({ tally: { meanLatenessMs, maxLatenessMs } }: { tally: Tally }) {
  return (
    <p className="legend">
      <strong>Lateness</strong>
      {meanLatenessMs == null ? (
        'Nothing started'
      ) : (
        <>
          <span>
            <i data-series="mean" /> <b>{duration(meanLatenessMs)}</b> on average
          </span>
          <span>
            <i data-series="max" /> <b>{duration(maxLatenessMs ?? 0)}</b> at most
          </span>
        </>
      )}
    </p>
  )
}

function RunTimeLegend({ tally: { meanRunMs, maxRunMs } }: { tally: Tally }) {
  return (
    <p className="legend">
      <strong>Run time</strong>
      {meanRunMs == null ? (
        'Nothing ran'
      ) : (
        <>
          <span>
            <b>{duration(meanRunMs)}</b> on average
          </span>
          <span>
            <b>{duration(maxRunMs ?? 0)}</b> at most
          </span>
        </>
      )}
    </p>
  )
}
