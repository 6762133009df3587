import { useRef, useState } from 'react'
import { type AnyVariables, type CombinedError, type TypedDocumentNode, useMutation } from 'urql'
import type { UserErrorCode } from '../generated/graphql.ts'

export type Problem = { message: string; code?: UserErrorCode | 'NO_REPLY'; field?: string[] | null }

export type Action<Variables, Payload> = {
  run: (variables: Variables) => Promise<Payload | undefined>
  busy: boolean
  problems: Problem[]
  setProblems: (problems: Problem[]) => void
}

const NO_REPLY: Problem = { code: 'NO_REPLY', message: 'No reply came from the server, so this may have been done.' }

const problemOf = ({ graphQLErrors: [error] }: CombinedError) => (error ? { message: error.message } : NO_REPLY)

/**
 * A mutation whose field is aliased `payload`. `run` gives the payload if it went through; otherwise `problems` holds
 * the user errors, or the reason why there was no answer. While one run is under way, another does nothing.
 */
export function useAction<Data extends { payload: { userErrors: Problem[] } }, Variables extends AnyVariables>(
  mutation: TypedDocumentNode<Data, Variables>,
) {
  const [{ fetching }, execute] = useMutation(mutation)
  const [problems, setProblems] = useState<Problem[]>([])
  const running = useRef(false)

  async function run(variables: Variables): Promise<Data['payload'] | undefined> {
    if (running.current) return
    running.current = true
    const { data, error } = await execute(variables)
    running.current = false
    const found = error ? [problemOf(error)] : (data?.payload.userErrors ?? [])
    setProblems(found)
    return found.length === 0 ? data?.payload : undefined
  }
  const failedWith = (...codes: Problem['code'][]) => problems.some(({ code }) => codes.includes(code))
  return { run, busy: fetching, problems, setProblems, failedWith }
}

/** One key for as long as a form or dialog is open, so that trying again after a lost reply does nothing twice. */
export function useIdempotencyKey() {
  // Browsers offer no randomUUID to a page on plain HTTP.
  return useState(() => crypto.getRandomValues(new Uint32Array(4)).join('-'))[0]
}
