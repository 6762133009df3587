// Where a parser would quietly read something other than what was written.
import { type Document, isMap, isNode, isPair, isScalar, type Node, type Scalar, visit } from 'yaml'
import { spec } from '../../client/definition.ts'
import { numberOf } from '../../json.ts'
import type { Field, FieldType } from '../../spec/index.ts'
import type { Problem } from './problem.ts'

export const QUOTE_ADVICE = 'A value that starts with * or @, as a cron expression may, needs quotes.'
export const BRACES_ADVICE = 'YAML gives braces a meaning, so put the whole value with its {{ reference }} in quotes.'
export const NO_COMMENTS = 'JSON has no comments, and those of YAML start with #.'

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i

const FIELDS = [...spec.job, ...spec.policy, ...spec.step.fields, ...spec.targets.flatMap(({ fields }) => fields)]
const namesOf = (fields: Field[]) => fields.map(({ fileName }) => fileName)
const ofType = (...types: FieldType[]) => namesOf(FIELDS.filter(({ type }) => types.includes(type)))

/** Fields of a fixed form, which nobody means as free text. */
const SETTINGS = new Set<unknown>([
  ...ofType('integer', 'boolean', 'choice', 'instant'),
  ...namesOf(spec.schedules.flatMap(({ fields }) => fields)),
  'enabled',
  'startPaused',
  'method',
  ...'format kinds weekdays holidays dates maxRunning maxPerSecond'.split(' '),
])
/** Fields whose keys are the user's own. */
const FREE_FORM = new Set<unknown>(ofType('json', 'secrets'))
/** Fields that hold one name or address. */
const NAMES = new Set<unknown>([
  ...namesOf(FIELDS.filter(({ reference }) => reference)),
  ...ofType('labels'),
  'key',
  'url',
  'after',
  'pool',
  'fromEnv',
  'fromFile',
])

/** By the keys that lead to the value. A job's `name` is free text, unlike a file's, an action's or a workflow's. */
function isName(keys: unknown[]): boolean {
  if (keys.some((key) => FREE_FORM.has(key))) return keys.at(-1) === 'fromEnv'
  return NAMES.has(keys.at(-1)) && !(keys.length === 2 && keys.at(-1) === 'name')
}

const looksLikeJson = (text: string) => /^\s*(\/[/*]|\{\s*["/])/.test(text)

/** Such as a postal code, a version, a phone number or a commit's hash. */
export const mayBeText = (digits: string) =>
  String(Number(digits)) !== digits && (!JSON_NUMBER.test(digits) || /\.\d*0$|e/i.test(digits))

/** YAML would take the comment for a part of the next key or value. */
export function commentInJson(text: string): Problem[] {
  if (!looksLikeJson(text)) return []
  for (const { 0: token, index } of text.matchAll(
    /"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\n]*'|#.*|(?<![\w:/])\/[/*]|(?<=\d)\/[/*]/g,
  )) {
    if (token.startsWith('/')) return [{ path: [], offset: index, message: NO_COMMENTS }]
  }
  return []
}

/** Finds the values that are in doubt, and gives keys and numbers back the spelling that they were written in. */
export function readAsWritten(document: Document, text: string): Problem[] {
  const problems: Problem[] = []
  const anchors = new Map<string | undefined, Node>()
  const isJson = looksLikeJson(text)
  const report = (node: unknown, message: string | undefined) => {
    if (message && isNode(node)) problems.push({ path: [], offset: node.range?.[0], message })
  }

  visit(document, {
    Value(place, node, ancestors) {
      anchors.set(node.anchor, node)
      if (isMap(node) && node.flow) {
        if (text.startsWith('{{', node.range?.[0])) {
          report(node, BRACES_ADVICE)
          return visit.SKIP
        }
        const advice = 'Inside { }, a comma ends a value, so text that has one needs quotes.'
        report(node.items.find(({ value }) => !value)?.key, `This key has no value. ${advice}`)
      }
      if (!isScalar(node)) return undefined
      if (place === 'key') {
        if (typeof node.value !== 'symbol') node.value = node.source
        return undefined
      }
      const keys = ancestors.filter(isPair).map(({ key }) => isScalar(key) && key.value)
      if (SETTINGS.has(keys.at(-1)) && !keys.some((key) => FREE_FORM.has(key))) return undefined
      report(node, lostText(node, text, isName(keys)) ?? keepDigits(node, isJson))
      return undefined
    },
    Alias(_, node, ancestors) {
      const anchored = anchors.get(node.source)
      if (!anchored) report(node, `No anchor is named ${node.source}. ${QUOTE_ADVICE}`)
      else if (ancestors.includes(anchored)) report(node, `The anchor ${node.source} cannot contain itself.`)
    },
  })
  return problems
}

function lostText({ tag, type, value, source = '', range }: Scalar, text: string, isName: boolean): string | undefined {
  if (tag === '!') return 'YAML drops a ! at the start. Put the whole value in quotes.'
  if (type !== 'PLAIN' || !range) return undefined
  const comment = /([ \t]*)#(.*)/y
  comment.lastIndex = range[1]
  const [, gap, cut] = comment.exec(text) ?? []
  if (cut === undefined) return undefined
  // A sentence has one space before its #, where a comment can be set further off.
  const mayGoOn = typeof value === 'string' && gap === ' ' && (!isName || /^\s*\d+\s*$/.test(cut))
  const [, openQuote] = /(?:^|\W)(["'])/.exec(source.replace(/"[^"]*"|(?<!\w)'[^']*'/g, '')) ?? []
  if (!mayGoOn && !/^[^\s#]/.test(cut) && !(openQuote && cut.includes(openQuote))) return undefined
  return 'YAML drops all from the # on. Put the whole value in quotes, with any comment after them.'
}

function keepDigits(node: Scalar, isJson: boolean): string | undefined {
  const { value, source: digits = '', tag } = node
  if (isJson && node.type === 'PLAIN' && /^(NaN|-?Infinity|None|undefined)$/.test(digits)) {
    return `JSON has no ${digits}. Write null, or put it in quotes.`
  }
  if (typeof value !== 'number') return undefined
  if (JSON_NUMBER.test(digits) && (isJson || tag || !mayBeText(digits))) {
    node.value = numberOf(digits)
    return undefined
  }
  const asNumber = JSON_NUMBER.test(digits) ? `, or write !!float ${digits} for a number with these digits` : ''
  return `YAML reads ${digits} as the number ${value}. Put it in quotes${asNumber}.`
}
