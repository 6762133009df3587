export { httpUrl } from '../../spec/values.ts'
export { requireReachable } from '../../targets/webhook/check.ts'
