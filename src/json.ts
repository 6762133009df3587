// JSON whose numbers keep their digits. Node 20 has no JSON.rawJSON, so such numbers pass through the platform's own
// parser as marked strings. Parsers written in JavaScript take many times the time and memory for long text.

/** Random, so that no string of a user's can pass for a number. */
const MARK = `#${crypto.getRandomValues(new Uint32Array(4)).join('')}#`
const MARKED = new RegExp(`"${MARK}([^"]+)"`, 'g')

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/
/** A string ends at a quote after an even run of backslashes. Matching escape by escape would overflow the stack. */
const STRING_OR_NUMBER = /".*?(?<!\\)(?:\\\\)*"|-?\d[\d.eE+-]*/gs
/** A quick look that spares most text a second pass: a long integer, a fraction, an exponent or minus zero. */
const MAY_CHANGE = /(?:^|[:,[])\s*(?:-?\d{16}|(?:-?\d+[.eE][\d.eE+-]+|-0)\s*(?:[,\]}]|$))/

/** How many numbers `stringifyJson` has marked, while it runs. */
let marked: number | null = null

/** A JSON number that a JavaScript number would change, such as 1234567890123456789. */
export class ExactNumber {
  constructor(readonly digits: string) {
    if (!NUMBER.test(digits)) throw new TypeError(`${digits} is not a JSON number`)
  }

  toString(): string {
    return this.digits
  }

  valueOf(): number {
    return Number(this.digits)
  }

  /** Plain `JSON.stringify` keeps the digits too: as a number from Node 22 on, and before that as a string. */
  toJSON(): unknown {
    if (marked === null) return Reflect.get(JSON, 'rawJSON')?.(this.digits) ?? this.digits
    marked++
    return MARK + this.digits
  }
}

const changesSpelling = (digits: string) => String(Number(digits)) !== digits

const significant = (digits: string) => digits.replace(/e.*|\D/gi, '').replace(/^0+|(?<!0)0+$/g, '')

function changesValue(digits: string): boolean {
  if (!changesSpelling(digits)) return false
  const number = Number(digits)
  if (/^-?\d+$/.test(digits)) return !Number.isSafeInteger(number)
  return !Number.isFinite(number) || significant(digits) !== significant(String(number))
}

function parse(text: string, isKept: (digits: string) => boolean): unknown {
  const value: unknown = JSON.parse(text)
  if (!MAY_CHANGE.test(text)) return value
  const guarded = text.replace(STRING_OR_NUMBER, (token) =>
    token[0] !== '"' && isKept(token) ? `"${MARK}${token}"` : token,
  )
  if (guarded.length === text.length) return value
  return JSON.parse(guarded, (_, item: unknown) =>
    typeof item === 'string' && item.startsWith(MARK) ? new ExactNumber(item.slice(MARK.length)) : item,
  )
}

/** For JSON that is stored or passed on: `stringifyJson` writes each number as it came, even `1.0`. */
export const parseJson = (text: string): unknown => parse(text, changesSpelling)

/** For JSON that a program computes with: only a number that a double cannot hold is an `ExactNumber`. */
export const parseJsonValues = (text: string): unknown => parse(text, changesValue)

/** A number token as `parseJson` reads it. */
export const numberOf = (digits: string): number | ExactNumber =>
  changesSpelling(digits) ? new ExactNumber(digits) : Number(digits)

/** `JSON.stringify`, with each `ExactNumber` written as a number. */
export function stringifyJson(
  value: unknown,
  replacer?: (key: string, value: unknown) => unknown,
  indent?: number,
): string {
  const outer = marked
  marked = 0
  try {
    const text = JSON.stringify(value, replacer, indent)
    return marked > 0 ? text.replace(MARKED, '$1') : text
  } finally {
    marked = outer
  }
}

/** A plain copy in which numbers count by value alone, so that `1.0` is 1. */
export const jsonValuesOf = (value: unknown): unknown => parseJsonValues(stringifyJson(value ?? null))
