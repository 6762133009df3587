export interface PoolLimits {
  maxRunning?: number | null
  maxPerSecond?: number | null
}

const rounded = (value: number) => Number(value.toPrecision(5))

function rateInWords(perSecond: number): string {
  if (perSecond < 1) return `one start every ${rounded(1 / perSecond)} seconds`
  return `${rounded(perSecond)} ${perSecond === 1 ? 'start' : 'starts'} a second`
}

export const limitsInWords = ({ maxRunning, maxPerSecond }: PoolLimits): string =>
  `at most ${[maxRunning && `${maxRunning} at once`, maxPerSecond && rateInWords(maxPerSecond)].filter(Boolean).join(' and ')}`
