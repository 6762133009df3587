const COUNT = /\bCOUNT\s*=/i

/** Whether a rule without DTSTART has a COUNT that the one before it had not. */
export const gainsCount = (rule: string, before = ''): boolean =>
  COUNT.test(rule) && !COUNT.test(before) && !/DTSTART/i.test(rule + before)
