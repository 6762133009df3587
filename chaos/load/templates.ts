import type { JobPlan } from './operator.ts'

/** With `data.fireId`, by which the audit holds the tries of a fire to one body. */
const BODY = '{"data": {"fireId": "{{ fire.id }}"}, "after": {{ previousResult.output }}, "day": "{{ fire.date }}"}'

/** Each fire needs a second try, and by then another has succeeded, so a body that was filled in again would differ. */
export const templatedJob = (receiverUrl: string, now: number): JobPlan => ({
  name: 'templated',
  templates: true,
  target: { webhook: { url: `${receiverUrl}/flaky`, timeoutSeconds: 2, body: BODY } },
  policy: { overlap: 'ALLOW', pauseAfterLosses: 0 },
  firstAt: now,
  everySeconds: 1,
})
