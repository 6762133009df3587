import { type SyntheticEvent, useEffect, useRef, useState } from 'react'
import type { Problem } from '../api/action.ts'
import { same } from './changes-to.ts'
import { localTimes } from './format.ts'
import { keysOf } from './url-state.ts'

export type Binding<Value> = { name: string; value: Value; error?: string; onChange: (value: Value) => void }

export type Form<Values extends object> = ReturnType<typeof useForm<Values>>
export type Fields<Values extends object> = Pick<Form<Values>, 'values' | 'bind'>

/** The steps of a user error's path that only lead to the input. */
const WRAPPERS = /^(input\.)?(job\.|patch\.)?/

/**
 * Values are named by their path in the mutation's input, such as `schedule.cron.expression`, so each problem finds
 * the closest field by itself. It shows there until that field, or one below it, is edited.
 */
export function useForm<Values extends object>(initial: Values | (() => Values), problems: Problem[]) {
  type Name = keyof Values & string
  const [values, setValues] = useState(initial)
  const [opened] = useState(values)
  const [submitted, setSubmitted] = useState(values)
  const [unseen, setUnseen] = useState<Problem[]>()
  const ref = useRef<HTMLFormElement>(null)

  function fieldOf({ field }: Problem) {
    const path = `${field?.join('.')}.`.replace(WRAPPERS, '')
    const candidates = keysOf<Name>(values).filter((name) => path.startsWith(`${name}.`))
    return candidates.sort((a, b) => b.length - a.length)[0]
  }

  const isEdited = (name: Name) =>
    keysOf<Name>(values).some((key) => `${key}.`.startsWith(`${name}.`) && values[key] !== submitted[key])

  useEffect(() => {
    if (problems.length === 0) return
    const invalid = [...(ref.current?.querySelectorAll<HTMLElement>('[aria-invalid=true]') ?? [])]
    for (const field of invalid) field.closest('details')?.setAttribute('open', '')
    invalid[0]?.focus()
    if (invalid.length === 0) setUnseen(problems)
  }, [problems])

  /** The fields, also showing problems that were found without submitting. */
  function withProblems(current: Problem[]) {
    function bind<Key extends Name>(name: Key): Binding<Values[Key]> {
      const candidates = isEdited(name) ? current : [...current, ...problems]
      const message = candidates.find((problem) => fieldOf(problem) === name)?.message
      return {
        name,
        value: values[name],
        error: message && localTimes(message),
        onChange: (value) => setValues((before) => ({ ...before, [name]: value })),
      }
    }
    return { values, bind }
  }

  const props = (submit: () => void) => ({
    ref,
    // A browser cannot point at a field in a closed section, and would say nothing.
    onInvalid: ({ target }: SyntheticEvent) => (target as Element).closest('details')?.setAttribute('open', ''),
    onSubmit(event: SyntheticEvent) {
      event.preventDefault()
      setSubmitted(values)
      submit()
    },
  })

  // The field of a problem may not be on show.
  const otherProblems = problems.filter((problem) => problems === unseen || !fieldOf(problem))
  return { ...withProblems([]), withProblems, setValues, props, isChanged: !same(values, opened), otherProblems }
}
