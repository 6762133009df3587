import {
  type DocumentNode,
  type GraphQLError,
  getOperationAST,
  NoFragmentCyclesRule,
  type OperationDefinitionNode,
  specifiedRules,
  type ValidationRule,
  validate,
} from 'graphql'
import { LRUCache } from 'lru-cache'
import { apiError, briefly } from './errors.ts'
import { estimatorOf } from './limits/cost.ts'
import { count, type Limits, pastLimit } from './limits/limits.ts'
import type { Reservation } from './limits/memory.ts'
import { parseWithin } from './limits/parse.ts'
import { checkShape, fragmentsOf } from './limits/shape.ts'
import { schema } from './schema/index.ts'

const HEAP_BYTES_PER_TOKEN = 300
const HEAP_BYTES_PER_CHARACTER = 6
const HEAP_BYTES_CACHED = 24 * 1024 * 1024
const LONG_TEXT = 16_000
const MAX_ERRORS = 10

const weightOf = (text: string, tokens: number) =>
  tokens * HEAP_BYTES_PER_TOKEN + text.length * HEAP_BYTES_PER_CHARACTER

function errorsIn(document: DocumentNode, rules: readonly ValidationRule[]): GraphQLError[] {
  return validate(schema, document, rules, { maxErrors: MAX_ERRORS }).map((error) => {
    error.message = briefly(error.message)
    error.extensions.code ??= 'GRAPHQL_VALIDATION_FAILED'
    return error
  })
}

/** A query text that is within the limits, with all about it that does not depend on variables. */
export class Prepared {
  readonly document: DocumentNode
  readonly errors: readonly GraphQLError[]
  readonly readsEventCursor: boolean
  /** About the heap that it takes. */
  readonly weight: number
  readonly #estimators = new Map<OperationDefinitionNode, ReturnType<typeof estimatorOf>>()

  constructor(
    text: string,
    private readonly limits: Limits,
  ) {
    const document = parseWithin(text, limits)
    // A cycle would otherwise be reported as a query that is too deep.
    const fragments = fragmentsOf(document).size
    const cycles = fragments > 0 && fragments <= limits.definitions ? errorsIn(document, [NoFragmentCyclesRule]) : []
    const fieldNames = cycles.length === 0 ? checkShape(document, limits) : undefined
    this.document = document
    this.errors = cycles.length > 0 ? cycles : errorsIn(document, specifiedRules)
    this.readsEventCursor = fieldNames?.has('eventCursor') ?? false
    this.weight = weightOf(text, document.tokenCount ?? 0)
  }

  operation(name: string | null | undefined): OperationDefinitionNode {
    const operation = getOperationAST(this.document, name)
    if (operation) return operation
    throw apiError('INVALID_INPUT', 'operationName must name one of the operations in the query.')
  }

  /** The estimated cost, unless that is past the limit. A subscription's is that of one event. */
  checkCost(operation: OperationDefinitionNode, variables: Record<string, unknown>): number {
    const { limits, document } = this
    const most = operation.operation === 'subscription' ? limits.eventCost : limits.cost
    const estimate = this.#estimators.get(operation) ?? estimatorOf(schema, document, operation, most)
    this.#estimators.set(operation, estimate)
    const cost = estimate(variables)
    if (cost <= most) return cost
    const message = `The query's estimated cost is ${count(cost)}, and the limit is ${count(most)}. Ask for smaller pages or fewer nested lists.`
    throw pastLimit(limits, 'QUERY_TOO_COMPLEX', message)
  }
}

/** Parses, checks and validates each query text once, for every transport. */
export class Documents {
  readonly #prepared = new LRUCache<string, Prepared>({
    max: 2000,
    maxSize: HEAP_BYTES_CACHED,
    maxEntrySize: HEAP_BYTES_CACHED / 8,
    sizeCalculation: ({ weight }) => weight,
  })

  constructor(readonly limits: Limits) {}

  /** A long text takes its memory first, so that a busy node refuses it without the work of parsing. */
  prepare(text: string, reservation: Reservation): Prepared {
    const known = this.#prepared.get(text)
    if (known) return known
    const isLong = text.length > LONG_TEXT
    if (isLong) reservation.take(weightOf(text, Math.min(text.length / 2, this.limits.tokens)))
    const prepared = new Prepared(text, this.limits)
    if (!isLong) reservation.take(prepared.weight)
    this.#prepared.set(text, prepared)
    return prepared
  }
}
