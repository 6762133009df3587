export const range = (length: number) => Array.from({ length }, (_, index) => index)

export const chunks = <T>(items: T[], length: number) =>
  range(Math.ceil(items.length / length)).map((index) => items.slice(index * length, (index + 1) * length))

/** By nearest rank; NaN of no values. */
export const percentile = (values: number[], percent: number) =>
  values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? Number.NaN

export function median(values: number[]) {
  const fromAbove = -percentile(
    values.map((value) => -value),
    50,
  )
  return (percentile(values, 50) + fromAbove) / 2
}

export const format = (value: number) =>
  value.toLocaleString('en-US', Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 })
