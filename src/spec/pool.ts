import { z } from 'zod'
import { integer, text } from './values.ts'

const RATE = 'must be from 0.0001 to 10,000'

export const pool = z.object({
  name: text(100),
  maxRunning: integer(1, 100_000).nullish(),
  maxPerSecond: z.number().min(0.0001, RATE).max(10_000, RATE).nullish(),
})
