import { expect } from 'vitest'
import { eventually } from '../../support/api.ts'
import { versionOf } from '../../support/jobs.ts'

export const BACKFILL = 'id status note total succeeded failed skipped running remaining finishedAt'

export const daily = { cron: { expression: '0 9 * * *', timezone: 'UTC' } }
export const march = (day) => `2024-03-${String(day).padStart(2, '0')}T09:00:00.000Z`
/** The occurrences of `daily` on so many days. */
export const days = (count, more = {}) => ({ from: march(1), until: march(1 + count), ...more })

export const ask = (api, job, span) =>
  api.attempt('backfillCronJob', { ...versionOf(job), ...span }, 'confirmation { id summary backfill { id } }')

export async function start(api, job, span) {
  const { confirmation, userErrors } = await ask(api, job, span)
  expect(userErrors).toEqual([])
  return (await api.mutate('approveConfirmation', { id: confirmation.id }, `backfill { ${BACKFILL} }`)).backfill
}

export const expectBackfill = (api, { id }, values) =>
  eventually(async () => {
    const { backfill } = await api.query(`{ backfill(id: "${id}") { ${BACKFILL} } }`)
    expect(backfill).toMatchObject(values)
    return backfill
  })

export const ended = { finishedAt: expect.any(String), running: 0 }
