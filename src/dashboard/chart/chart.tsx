import './chart.css'
import { ChartColumn } from 'lucide-react'
import { type KeyboardEvent, useState } from 'react'
import { OUTCOMES } from '../fires/outcome.ts'
import type { Chart_TallyFragment as Tally } from '../generated/graphql.ts'
import { type FragmentType, graphql, readFragment } from '../generated/index.ts'
import { clockTime, day, dayAndMinute, duration, number, plural } from '../ui/format.ts'
import { Empty } from '../ui/states.tsx'
import { axisTop, chartTitle, MEASURES, type Measure, SERIES, TallyFragment } from './series.ts'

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

function inWords(tally: Tally, measure: Measure) {
  const { max, said } = MEASURES[measure]
  const results = present(tally).map(({ outcome, count }) => `${count(tally)} ${OUTCOMES[outcome].label.toLowerCase()}`)
  const most = tally[max] == null ? [] : [`up to ${duration(tally[max])} ${said}`]
  return `${dayAndMinute(tally.start)}: ${[...results, ...most].join(', ') || 'no fires'}`
}

type ChartProps = { statistics: FragmentType<typeof ChartFragment>; measure: Measure }

/** Results above, the measure below. The pointer or the arrow keys pick a bucket, and the legend then gives its figures. */
export function Chart({ statistics, measure }: ChartProps) {
  const { mean, max } = MEASURES[measure]
  const { bucketSeconds, ...tallies } = readFragment(ChartFragment, statistics)
  const buckets = readFragment(TallyFragment, tallies.buckets)
  const total = readFragment(TallyFragment, tallies.total)
  const [picked, pick] = useState<number>()
  const bucket = picked === undefined ? undefined : buckets[picked]
  const last = buckets.length - 1

  const topFires = axisTop(buckets.map(({ fires }) => fires))
  const topMeasure = axisTop(buckets.map((tally) => tally[max] ?? 0))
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

  if (total.fires === 0) return <Empty icon={ChartColumn} title="No fires in this period" />
  return (
    <div className="chart">
      <Legend tally={bucket ?? total} heading={bucket ? dayAndMinute(bucket.start) : plural(total.fires, 'fire')} />
      <div
        className="plot"
        role="slider"
        tabIndex={0}
        aria-label={`${chartTitle(measure)} over time`}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={picked ?? last}
        aria-valuetext={inWords(bucket ?? buckets[last] ?? total, measure)}
        onKeyDown={move}
        onBlur={() => pick(undefined)}
        onPointerLeave={() => pick(undefined)}
      >
        <div className="axis">
          <span>{compact(topFires)}</span>
          <span>{compact(topFires / 2)}</span>
          <span>0</span>
          <span>{total[max] != null && duration(topMeasure)}</span>
          <span>0</span>
        </div>
        {buckets.map((tally, index) => (
          <div key={tally.start} className="bucket" data-picked={index === picked} onPointerEnter={() => pick(index)}>
            <div className="results">
              {present(tally).map(({ outcome, count }) => (
                <i key={outcome} data-series={outcome} style={{ height: percent(count(tally), topFires) }} />
              ))}
            </div>
            <div className="measure">
              {tally[mean] != null && (
                <>
                  <i data-series="max" style={{ height: percent(tally[max] ?? 0, topMeasure) }} />
                  <i data-series="mean" style={{ height: percent(tally[mean], topMeasure) }} />
                </>
              )}
            </div>
            {hasTick(tally, index) && <span className="tick">{tickLabel(tally.start)}</span>}
          </div>
        ))}
      </div>
      <MeasureLegend tally={bucket ?? total} measure={measure} isDrawn />
      {measure === 'lateness' && <MeasureLegend tally={bucket ?? total} measure="runTime" />}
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

function MeasureLegend({ tally, measure, isDrawn }: { tally: Tally; measure: Measure; isDrawn?: boolean }) {
  const { label, mean, max, none } = MEASURES[measure]
  return (
    <p className="legend">
      <strong>{label}</strong>
      {tally[mean] == null ? (
        none
      ) : (
        <>
          <span>
            {isDrawn && <i data-series="mean" />} <b>{duration(tally[mean])}</b> on average
          </span>
          <span>
            {isDrawn && <i data-series="max" />} <b>{duration(tally[max] ?? 0)}</b> at most
          </span>
        </>
      )}
    </p>
  )
}
