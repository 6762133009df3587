import { type Client, clientOver } from '../client/client.ts'
import { fromResponseErrors, type ResponseError } from '../client/errors.ts'
import type { Api } from '../graphql/api.ts'
import type { Call } from '../graphql/call.ts'
import type { Admitted } from '../graphql/limits/admission.ts'
import { parseJson, stringifyJson } from '../json.ts'

/** An answer is held as values, as text, and as both again in the tool's result. */
const COPIES_OF_AN_ANSWER = 4

/** The typed client of a caller who has been admitted, without the network. It has no subscriptions. */
export function localClient(
  api: Api,
  { principal, documents }: Admitted,
  exchange: Pick<Call, 'reservation' | 'onClose'>,
): Client {
  async function execute(query: string, given: unknown): Promise<string> {
    try {
      const prepared = documents.prepare(query, exchange.reservation)
      const variables = parseJson(stringifyJson(given ?? {})) as Call['variables']
      const call = { ...exchange, principal, prepared, document: prepared.document, variables }
      const answer = stringifyJson(await api.execute(call))
      exchange.reservation.take(answer.length * COPIES_OF_AN_ANSWER)
      return answer
    } catch (error) {
      return stringifyJson({ errors: [api.refusal(error)] })
    }
  }

  return clientOver({
    async request<Result>(document: unknown, variables: unknown) {
      const answer = await execute(String(document), variables)
      const { data, errors } = parseJson(answer) as { data: Result; errors?: ResponseError[] }
      if (errors) throw fromResponseErrors(errors)
      return data
    },
    subscribe() {
      throw new Error('The local client has no subscriptions')
    },
  })
}
