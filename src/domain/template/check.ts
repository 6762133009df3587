import type { Target } from '../../spec/targets.ts'
import { Refusal, type UserError } from '../refusal.ts'
import { isReference, parseTemplate, referencesIn, TemplateError } from './syntax.ts'
import { mapTexts, type Text } from './texts.ts'
import { flawIn, hasKnownRoot, type Setting } from './values.ts'

const MAX_REFERENCES = 100

function whyNotHere({ field }: Text): string {
  if (field.name === 'command')
    return 'takes no references, as a value could run as code. Put it in env or stdin, and read it there'
  if (field.secret) return 'takes no references under this name, which decides how the rest is read or run'
  return field.type === 'json' ? 'takes no references in its keys' : 'takes no references'
}

/** Returns how many references the text has. */
function checkText(text: Text, setting: Setting): number {
  if (!text.place) {
    if (referencesIn(text.text).some(hasKnownRoot)) throw new TemplateError(whyNotHere(text))
    return 0
  }
  const parts = parseTemplate(text.text)
  const references = parts.filter(isReference)
  if (references.length > MAX_REFERENCES) return references.length
  for (const reference of references) {
    const flaw = flawIn(reference, setting)
    // The braces may be a part of a stored secret.
    const named = text.field.secret && !hasKnownRoot(reference) ? 'a reference' : `{{ ${reference.text} }}`
    if (flaw) throw new TemplateError(`has ${named}, which ${flaw}`)
  }
  text.place(parts)
  return references.length
}

/** Refuses a target that could never be filled in, or not safely. The refusals are under `target`. */
export function checkTemplates(target: Target, setting: Setting): void {
  const errors: UserError[] = []
  const report = (message: string, path: string[]) =>
    errors.push({ code: 'INVALID_INPUT', message, field: ['target', target.kind.toLowerCase(), ...path] })
  let references = 0
  mapTexts(target, (text) => {
    try {
      if (errors.length < MAX_REFERENCES) references += checkText(text, setting)
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error
      report(`${text.field.name} ${error.message}.`, text.path)
    }
    return text.text
  })
  if (references > MAX_REFERENCES) report(`A target can have ${MAX_REFERENCES} references at most.`, [])
  if (errors.length > 0) throw new Refusal(errors)
}
