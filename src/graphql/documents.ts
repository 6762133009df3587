import { type DocumentNode, type GraphQLError, parse, validate, visit } from 'graphql'
import { LRUCache } from 'lru-cache'
import { schema } from './schema/index.ts'

/** A parsed document takes some hundred times the memory of its text. */
const CHARACTERS_CACHED = 300_000

interface Facts {
  errors: readonly GraphQLError[]
  readsEventCursor: boolean
}

function examine(document: DocumentNode): Facts {
  let readsEventCursor = false
  visit(document, {
    Field({ name }) {
      readsEventCursor ||= name.value === 'eventCursor'
    },
  })
  const errors = validate(schema, document)
  for (const error of errors) error.extensions.code ??= 'GRAPHQL_VALIDATION_FAILED'
  return { errors, readsEventCursor }
}

/** Parses and validates each query text once, for every transport. */
export class Documents {
  readonly #parsed = new LRUCache<string, DocumentNode>({
    maxSize: CHARACTERS_CACHED,
    sizeCalculation: (_, text) => text.length + 100,
  })
  readonly #facts = new WeakMap<DocumentNode, Facts>()

  parse(text: string): DocumentNode {
    const known = this.#parsed.get(text)
    if (known) return known
    const document = parse(text)
    this.#parsed.set(text, document)
    return document
  }

  factsOf(document: DocumentNode): Facts {
    const facts = this.#facts.get(document) ?? examine(document)
    this.#facts.set(document, facts)
    return facts
  }

  validate(document: DocumentNode): readonly GraphQLError[] {
    return this.factsOf(document).errors
  }
}
