const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/
const PRINTABLE = /^[\t\x20-\x7e]*$/
const RESERVED =
  /^(webhook-.*|host|content-length|transfer-encoding|connection|proxy-connection|keep-alive|upgrade|expect|te|trailer)$/i

/** What is wrong with a header of the user's own, or null. Values are secret, so the message never quotes one. */
export function checkHeader(name: string, value: string): string | null {
  if (!TOKEN.test(name)) {
    // Nor is a bad name quoted: it is often a whole "Name: value" line.
    return "A header name needs one or more letters, digits or !#$%&'*+-.^_`|~, with no blank or colon"
  }
  if (RESERVED.test(name)) return `The header ${name} is reserved for cronfire and the HTTP connection`
  if (!PRINTABLE.test(value)) return `The value of the header ${name} may hold only printable ASCII, with no line break`
  return null
}
