import { median } from './numbers.ts'
import { size } from './options.ts'

const SAMPLING_MS = size(1500, 0)

/** The median time of each request, taken in turns; the first half of the samples only warms up. */
export async function sample(requests: (() => Promise<unknown>)[]) {
  const timed = requests.map((send) => ({ send, samples: [] as number[] }))
  const end = Date.now() + SAMPLING_MS
  do {
    for (const { send, samples } of timed) {
      const start = performance.now()
      await send()
      samples.push(performance.now() - start)
    }
  } while (Date.now() < end)
  return timed.map(({ samples }) => median(samples.slice(samples.length / 2)))
}
