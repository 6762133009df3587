import { Document, type ScalarTag, visit } from 'yaml'
import { ExactNumber } from '../../json.ts'
import { UNPRINTABLE } from '../output/text.ts'
import { mayBeText } from './traps.ts'

/** Writes a number's own digits, with the tag that makes 1.10 a number beyond doubt. */
const exactNumber: ScalarTag = {
  tag: 'exact',
  default: true,
  identify: (value) => value instanceof ExactNumber,
  resolve: (digits) => new ExactNumber(digits),
  stringify: ({ value }) => (mayBeText(String(value)) ? `!!float ${value}` : String(value)),
}

export function toYaml(value: object): string {
  const document = new Document(value, { aliasDuplicateObjects: false, customTags: (tags) => [exactNumber, ...tags] })
  visit(document, {
    Scalar(_, node) {
      if (String(node.value).replaceAll('\n', '').match(UNPRINTABLE)) node.type = 'QUOTE_DOUBLE'
    },
  })
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true })
}
