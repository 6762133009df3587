export function cron(expression, timezone = 'UTC', bounds = {}) {
  return { kind: 'cron', expression, timezone, startAt: null, endAt: null, ...bounds }
}
