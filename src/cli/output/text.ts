export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan'

/** A piece of a line. Colour travels beside the text, so that the text itself can always be escaped. */
export type Span = string | { text: string; style: Style }
export type Line = Span | Span[]

const styled =
  (style: Style) =>
  (text: string): Span => ({ text, style })

export const bold = styled('bold')
export const dim = styled('dim')
export const red = styled('red')
export const green = styled('green')
export const yellow = styled('yellow')
export const cyan = styled('cyan')

export const spansOf = (line: Line): Span[] => (Array.isArray(line) ? line : [line])
export const textOf = (span: Span): string => (typeof span === 'string' ? span : span.text)

/** What moves the cursor, starts an escape sequence or reorders the text around it. */
export const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' }

export const unicodeEscape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`

export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => SHORT_ESCAPES[character] ?? unicodeEscape(character))
}

/** Text of several lines, such as a command's output. */
export function linesOf(text: string): string[] {
  return text.trimEnd().replaceAll('\t', '    ').split(/\r?\n/)
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`
}

/** One word of a command line that the user is meant to copy. */
export function shellWord(word: string): string {
  return /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`
}
