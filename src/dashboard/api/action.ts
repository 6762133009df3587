import { useState } from 'react'
import { type AnyVariables, type TypedDocumentNode, useMutation } from 'urql'
import type { UserErrorCode } from '../generated/graphql.ts'
import { explain } from './client.ts'

export type Problem = { message: string; code?: UserErrorCode; field?: string[] | null }

export type Action<Variables, Payload> = {
  run: (variables: Variables) => Promise<Payload | undefined>
  busy: boolean
  problems: Problem[]
  setProblems: (problems: Problem[]) => void
}

/**
 * A mutation whose field is aliased `payload`. `run` gives the payload if it went through; otherwise `problems` holds
 * the user errors, or the reason why there was no answer.
 */
export function useAction<Data extends { payload: { userErrors: Problem[] } }, Variables extends AnyVariables>(
  mutation: TypedDocumentNode<Data, Variables>,
) {
  const [{ fetching }, execute] = useMutation(mutation)
  const [problems, setProblems] = useState<Problem[]>([])

  async function run(variables: Variables): Promise<Data['payload'] | undefined> {
    const { data, error } = await execute(variables)
    const found = error ? [{ message: explain(error) }] : (data?.payload.userErrors ?? [])
    setProblems(found)
    return found.length === 0 ? data?.payload : undefined
  }
  return { run, busy: fetching, problems, setProblems }
}
