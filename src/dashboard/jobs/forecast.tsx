import { plural } from '../ui/format.ts'

/** One mark for each of the next 24 hours, filled if the job fires in it. */
export function Forecast({ counts }: { counts: number[] }) {
  const hours = counts.map((count, hour) => ({ count, hour }))
  const total = counts.reduce((sum, count) => sum + count, 0)
  return (
    <div className="forecast">
      <span aria-hidden>
        {hours.map(({ count, hour }) => (
          <i key={hour} data-fires={count > 0} title={`${plural(count, 'fire')} in ${hour} to ${hour + 1} hours`} />
        ))}
      </span>
      <small>{plural(total, 'fire')}</small>
    </div>
  )
}
