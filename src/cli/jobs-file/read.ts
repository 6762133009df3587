import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type YAMLError } from 'yaml'
import type { z } from 'zod'
import { CliError } from '../errors.ts'
import { count } from '../output/text.ts'
import type { Path, Problem } from './problem.ts'
import { type JobsFile, jobsFile, workflow } from './schema.ts'
import { thingsOf } from './things/index.ts'
import { nounOf } from './things/kind.ts'
import { BRACES_ADVICE, commentInJson, NO_COMMENTS, QUOTE_ADVICE, readAsWritten } from './traps.ts'

export interface Source<Content = JobsFile> {
  file: Content
  /** An error that gives each problem's line and field. */
  failure(problems: Problem[]): CliError
}

const MOST_PROBLEMS_SHOWN = 50
/** Enough for one template in every job of a large file, and still a bound on nested aliases. */
const MAX_ALIASES = 100_000

/** Reads YAML, and so JSON too, keeping the places for error messages. */
function readFile<Content>(schema: z.ZodType<Content>, text: string, fileName: string): Source<Content> {
  const lineCounter = new LineCounter()
  const lines = text.split(/\r\n?|\n/)
  const evened = lines.join('\n')
  const document = parseDocument(evened, { lineCounter, merge: true, prettyErrors: false })

  function failure(problems: Problem[]): CliError {
    const report = problems
      .map((problem) => ({
        ...problem,
        line: lineCounter.linePos(problem.offset ?? offsetOf(document, problem.path)).line,
      }))
      .sort((a, b) => a.line - b.line)
      .map(
        ({ line, path, message }) => `${fileName}:${line}: ${path.length > 0 ? `${fieldName(path)}: ` : ''}${message}`,
      )
    const hidden = report.length - MOST_PROBLEMS_SHOWN
    return new CliError(
      `${fileName} has ${count(problems.length, 'problem')}, so nothing was changed.`,
      ...report.slice(0, MOST_PROBLEMS_SHOWN),
      ...(hidden > 0 ? [`and ${hidden} more`] : []),
    )
  }

  const comments = commentInJson(evened)
  if (comments.length > 0) throw failure(comments)
  // Later syntax errors mostly follow from the first.
  const [syntaxError] = [...document.errors, ...document.warnings]
  if (syntaxError)
    throw failure([
      {
        path: [],
        offset: syntaxError.pos[0],
        message: explainSyntax(syntaxError, lines[lineCounter.linePos(syntaxError.pos[0]).line - 1] ?? ''),
      },
    ])
  const misread = readAsWritten(document, evened)
  if (misread.length > 0) throw failure(misread)

  const { data, error } = schema.safeParse(document.toJS({ maxAliasCount: MAX_ALIASES }), { reportInput: true })
  if (error) throw failure(error.issues.flatMap(explainIssue))
  return { file: data, failure }
}

export function readJobsFile(text: string, fileName: string): Source {
  const { file: written, failure } = readFile(jobsFile, text, fileName)
  const file = { ...written, jobs: written.jobs ?? [] }
  const repeated = [...repeatedKeys(file), ...repeatedNames(file)]
  if (repeated.length > 0) throw failure(repeated)
  return { file, failure }
}

export const readWorkflowFile = (text: string, fileName: string) => readFile(workflow, text, fileName)

/** What pasting leaves in a line, and the parser's own message would not name. */
const PASTED: [RegExp, string][] = [
  [/^\s*```/, 'This is a Markdown fence. Take it out, and the closing one too.'],
  [/^\s*\/[/*]/, NO_COMMENTS],
  [/\u00a0/, 'This line has a no-break space where a plain one is needed.'],
  [/\{\{/, BRACES_ADVICE],
]

function explainSyntax({ code, message }: YAMLError, line: string): string {
  const pasted = PASTED.find(([pattern]) => pattern.test(line))
  if (pasted) return pasted[1]
  if (code === 'MULTIPLE_DOCS') return 'A second YAML document starts here. Put all jobs into one "jobs" list.'
  if (code === 'BLOCK_AS_IMPLICIT_KEY') return `${message}. A value with ": " in it needs quotes.`
  const needsQuotes = /alias|reserved character|Unexpected scalar at node end/i.test(message)
  return needsQuotes ? `${message}. ${QUOTE_ADVICE}` : `${message}.`
}

function explainIssue(issue: z.core.$ZodIssue): Problem[] {
  const { path, input } = issue
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({ path: [...path, key], message: 'There is no such field here.' }))
  }
  if (issue.code === 'invalid_type' && path.length > 0) {
    if (input === undefined) return [{ path, message: 'This field is missing.' }]
    if (input === null) return [{ path, message: 'This field has no value. Give it one, or leave it out.' }]
  }
  const message = issue.message
    .replace(/^Invalid (input|option): e/, 'E')
    .replace(/^(must|is) /, 'It $1 ')
    .replace(/\.?$/, '.')
  const wantsQuotes = /^Expected string, received (number|ExactNumber|boolean)/.test(message)
  return [{ path, message: wantsQuotes ? 'Expected text. Put the value in quotes.' : message }]
}

function repeatedKeys({ jobs }: JobsFile): Problem[] {
  const seen = new Set<string>()
  return jobs.flatMap(({ key }, index) => {
    if (seen.has(key)) return { path: ['jobs', index, 'key'], message: `An earlier job has the key "${key}" too.` }
    seen.add(key)
    return []
  })
}

function repeatedNames(file: JobsFile): Problem[] {
  const seen = new Set<string>()
  return thingsOf(file).flatMap(({ kind, spec: { name }, path }) => {
    const key = `${kind.section} ${kind.keyOf(name)}`
    if (seen.has(key))
      return { path: [...path, 'name'], message: `An earlier ${nounOf(kind)} has the name "${name}" too.` }
    seen.add(key)
    return []
  })
}

/** Where the path is written, or as much of it as is. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents
  let offset = document.contents?.range?.[0] ?? 0
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined
    node = isSeq(node) ? node.items[Number(step)] : pair?.value
    const place = pair?.key ?? node
    if (isNode(place)) offset = place.range?.[0] ?? offset
  }
  return offset
}

function fieldName(path: Path): string {
  return path
    .map(String)
    .map((step) => (/^\d+$/.test(step) ? `[${step}]` : `.${step}`))
    .join('')
    .slice(1)
}
