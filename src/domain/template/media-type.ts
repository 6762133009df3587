export const JSON_TYPE = 'application/json'
export const FORM_TYPE = 'application/x-www-form-urlencoded'

export function isJson(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}

/** The Content-Type of a body whose author gave none. */
export function impliedType(body: string): string {
  if (isJson(body)) return JSON_TYPE
  if (/^[\w.%[\]+-]+=.*\r?\n?$/.test(body)) return FORM_TYPE
  return /^\s*<\?xml/.test(body) ? 'application/xml' : 'text/plain; charset=utf-8'
}

export const beginsLikeJson = (text: string): boolean => /^\s*(\[\s*)?(\{\s*['"\w}]|\[\s*")/.test(text)

export const givenType = (headers: { name: string; value: string }[]): string | undefined =>
  headers.find(({ name }) => name.toLowerCase() === 'content-type')?.value
