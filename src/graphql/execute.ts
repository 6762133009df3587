import {
  BREAK,
  type DocumentNode,
  type ExecutionArgs,
  type ExecutionResult,
  getOperationAST,
  getVariableValues,
  execute as interpret,
  type OperationDefinitionNode,
  visit,
} from 'graphql'
import { type CompiledQuery, compileQuery, isCompiledQuery } from 'graphql-jit'

/** Compiling costs as much as some dozens of runs, so it is for operations that keep coming. */
const COMPILE_AFTER_RUNS = 10
const MAX_COMPILED_LENGTH = 8000

const runs = new WeakMap<OperationDefinitionNode, number>()
const compiled = new WeakMap<OperationDefinitionNode, CompiledQuery>()

export const isCompiled = (operation: OperationDefinitionNode): boolean => compiled.has(operation)

/** The compiler writes literals into code, and a caller's text must never get there. */
function isFitToCompile(document: DocumentNode): boolean {
  let isFit = (document.loc?.end ?? Infinity) <= MAX_COMPILED_LENGTH
  visit(document, {
    enter(node) {
      isFit &&= node.kind !== 'StringValue' && !(node.kind === 'Name' && node.value === '__proto__')
      return isFit ? undefined : BREAK
    },
  })
  return isFit
}

function countRun({ schema, document, operationName }: ExecutionArgs, operation: OperationDefinitionNode): void {
  const count = (runs.get(operation) ?? 0) + 1
  runs.set(operation, count)
  if (count !== COMPILE_AFTER_RUNS || !isFitToCompile(document)) return
  const query = compileQuery(schema, document, operationName ?? undefined)
  if (isCompiledQuery(query)) compiled.set(operation, query)
}

/**
 * graphql-js's `execute`, several times faster for a query or event that recurs. Reading twice is harmless,
 * so any error is left to graphql-js to word and locate, and results never depend on which one ran.
 */
export async function execute(args: ExecutionArgs): Promise<ExecutionResult> {
  const operation = getOperationAST(args.document, args.operationName)
  if (!operation || operation.operation === 'mutation') return interpret(args)
  const query = compiled.get(operation)
  if (query && !getVariableValues(args.schema, operation.variableDefinitions ?? [], args.variableValues ?? {}).errors) {
    const result = await query.query(args.rootValue, args.contextValue, args.variableValues)
    if (!result.errors) return result
  }
  const result = await interpret(args)
  if (!result.errors) countRun(args, operation)
  return result
}
