import { MiB, repeat } from './support.ts'

const nested = (open, middle, close, depth) => open.repeat(depth) + middle + close.repeat(depth)
const withVariable = (json) => `{"query":"{ __typename }","variables":{"v":${json}}}`
const FIRES = 'fires(first: $n) { nodes { cronJob { recentFires { id status scheduledFor } } } }'

/** Bodies and messages that are refused unparsed, each with words of its refusal. */
export const oversized = () => [
  [withVariable(`"${'x'.repeat(8 * MiB)}"`), 'larger than 8 MiB'],
  [withVariable(`[${'{},'.repeat(2_500_000)}{}]`), 'more than 500,000 JSON values'],
  [withVariable(nested('[', '', ']', 100_000)), 'nested more than 200 levels'],
]

/** Queries that are refused before they run, each with words of its refusal. */
export const tooComplex = () =>
  [
    [`{ ${'a '.repeat(3_000_000)}}`, 'more than 250,000 tokens'],
    [`{ ${'#\n'.repeat(2_000_000)} __typename }`, 'more than 250,000 tokens'],
    [nested('{a', '', '}', 50_000), 'nested more than 200 levels'],
    [`{ cronJob(id: ${nested('[', '', ']', 300)}) { id } }`, 'nested more than 200 levels'],
    [`{ cronJob(id: "") ${nested('{ current ', '{ id }', '}', 25)} }`, 'more than 25 fields deep'],
    [`{ ${nested('... { ', '__typename', '}', 30)} }`, 'nests fragments more than 25'],
    [`{ ${repeat(1001, (n) => `a${n}: __typename`)} }`, 'more than 1,000 aliases'],
    [`{ ${repeat(21_000, (n) => `f${n}`)} }`, 'selects more than 20,000 fields'],
    [`{ viewer { ${'id '.repeat(5000)}} }`, 'repeats the same fields'],
    [`{ ${repeat(100, () => `cronJob(id: "${'x'.repeat(50_000)}") { id }`)} }`, 'repeats the same fields'],
    [`{ ${repeat(5000, (n) => `...F${n}`)} }`, 'repeats the same fields'],
    [repeat(201, (n) => `query Q${n} { __typename }`), 'more than 200 operations'],
    [
      `{ __schema { ...F0 } } ${repeat(24, (n) => `fragment F${n} on __Schema { ...F${n + 1} ...F${n + 1} }`)}
       fragment F24 on __Schema { description }`,
      'repeats the same fields',
    ],
    [
      `{ __typename } ${repeat(22, (n) => `fragment F${n} on CronJob { current { ...F${n + 1} } replaces { ...F${n + 1} } }`)}`,
      'selects more than 20,000 fields',
    ],
    [`query($n: Int) { cronJobs(last: $n) { edges { node { ...F } } } } fragment F on CronJob { ${FIRES} }`, 'cost'],
    [`query($n: Int = 1, $m: Int = 100) { cronJobs(first: $m) { nodes { ${FIRES} } } }`, 'cost'],
    [`{ cronJobs(first: 100) { nodes { recentFires { cronJob { nextOccurrences(count: 1000) } } } } }`, 'cost'],
    [`{ ${repeat(300, (n) => `a${n}: cronJobs(first: 0) { totalCount }`)} }`, 'cost'],
    [`query($text: String!) { ${repeat(1000, (n) => `a${n}: cronJobByKey(dedupeKey: $text) { id }`)} }`, 'cost'],
    [`subscription { cronJobChanged { cronJob { ${FIRES.replace('$n', '100')} } } }`, 'the limit is 5,000'],
  ].map(([query, words]) => [
    { query, variables: { n: 100, text: query.includes('$text') ? 'x'.repeat(MiB) : '' } },
    words,
  ])

/** Within the limits, but wrong in ways that graphql-js is slow or wordy about. */
export const wordy = () => [
  { query: `${'\n'.repeat(2_000_000)} { ${repeat(500, (n) => `f${n}`)} }` },
  { query: `{ cronJob(${'id: "" '.repeat(50_000)}) { id } }` },
  { query: `{ cronJobs(first: "${'x'.repeat(7 * MiB)}") { totalCount } }` },
  {
    query: 'query($f: CronJobFilter) { cronJobs(filter: $f) { totalCount } }',
    variables: { f: JSON.parse(`{${repeat(60, (n) => `"k${n}": 1,`)} "name": "${'x'.repeat(7 * MiB)}"}`) },
  },
  { query: '{ viewer { ...A } } fragment A on Principal { ...B } fragment B on Principal { ...A }' },
]
