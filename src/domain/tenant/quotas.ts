import type { Quotas } from '../model.ts'

export const DEFAULT_QUOTAS: Quotas = {
  maxLiveJobs: 1000,
  maxFiresPerHour: null,
  maxRunning: null,
  minIntervalSeconds: 60,
  allowedTargets: ['MESSAGE', 'AGENT'],
}
