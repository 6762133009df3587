import { readdirSync, readFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { parseCrontab } from '../../src/cli/crontab/parse.ts'
import { programName, withKeys } from '../../src/cli/crontab/to-jobs.ts'
import { cli, fixture, tempFile } from './terminal.ts'

const entry = (text, options) => parseCrontab(text, options).entries[0]
const cause = (text, options) => parseCrontab(text, options).rejected[0]?.cause

describe('the sample crontabs, without a server', () => {
  const names = readdirSync(fixture('')).flatMap((file) => file.match(/^(.*)\.crontab$/)?.[1] ?? [])

  test.each(names)('%s is read as expected', async (name) => {
    const expected = JSON.parse(readFileSync(fixture(`${name}.expected.json`), 'utf8'))
    const flags = expected.system ? ['--system'] : []
    const { json, code } = await cli(['import', fixture(`${name}.crontab`), '--dry-run', '--json', ...flags])
    expect(json.entries).toEqual(expected.entries)
    expect(json.rejected).toMatchObject(
      expected.rejected.map(({ line, cause }) => ({ line, cause: expect.stringContaining(cause) })),
    )
    expect(code).toBe(1)
  })

  test('a crontab that can be honoured in full exits with 0', async () => {
    const { code, out } = await cli(['import', '-', '--dry-run'], { stdin: '@daily backup\n' })
    expect(out).toContain('1 line can be imported, and 0 cannot')
    expect(code).toBe(0)
  })

  test.each([
    ['Latin-1', Buffer.from('@daily echo grüß\n', 'latin1')],
    ['UTF-16', Buffer.from('\ufeff@daily echo hi\n', 'utf16le')],
  ])('a file in %s is refused, not misread', async (_, bytes) => {
    const { code, err } = await cli(['import', tempFile('crontab', bytes), '--dry-run'])
    expect(err).toContain('not UTF-8')
    expect(code).toBe(1)
  })
})

describe('percent signs', () => {
  test.each([
    ['date +\\%F', 'date +%F', null],
    ['cat%', 'cat', null],
    ['cat%a', 'cat', 'a\n'],
    ['cat %a%%b%', 'cat', 'a\n\nb\n'],
    ['cat%a%  ', 'cat', 'a\n'],
    ['cat%%', 'cat', '\n'],
    ['cat%5\\% \\n', 'cat', '5% \\n\n'],
    ['echo \\\\%input', 'echo \\\\', 'input\n'],
    ['cat%a\\\\%b', 'cat', 'a\\%b\n'],
    ['echo "50%" done', 'echo "50', '" done\n'],
  ])('%s', (text, command, stdin) => {
    expect(entry(`@daily ${text}`)).toMatchObject({ command, stdin })
  })
})

describe('variables', () => {
  test.each([
    ['A=', { A: '' }],
    ["  A = 'x = y'  ", { A: 'x = y' }],
    ['"A B"=c', { 'A B': 'c' }],
    ['A=it\'s "so"', { A: 'it\'s "so"' }],
    ['A=1\nA=2', { A: '2' }],
  ])('%j', (text, env) => {
    expect(entry(`${text}\n@daily x`).env).toEqual(env)
  })

  test('an empty CRON_TZ goes back to the zone of the machine', () => {
    expect(entry('CRON_TZ=Asia/Tokyo\nCRON_TZ=\n@daily x').timezone).toBeNull()
  })

  test('no line under an unknown CRON_TZ is taken, until a known one follows', () => {
    const { entries, rejected } = parseCrontab('CRON_TZ=Mars/Base\n@daily a\n0 1 * * * b\nCRON_TZ=UTC\n@daily c')
    expect(entries.map(({ command }) => command)).toEqual(['c'])
    expect(rejected).toMatchObject(
      [2, 3].map((line) => ({ line, cause: expect.stringMatching(/CRON_TZ.*Mars\/Base/) })),
    )
  })
})

test.each([
  ['60 * * * * x', /minute out of range/],
  ['0 0 31 2 * x', /never occurs/],
  ['0 0 * * 5-1 x', /reversed/],
  ['0 22-2 * * * x', /reversed/],
  ['0 0 15W * * x', /Quartz/],
  ['0 0 L-2 * * x', /Quartz/],
  ['0 0 * * monday x', /three-letter/],
  ['0 0 * * fry x', /only four|fry/],
  ['0 1, 2 * * * x', /no blank after a comma/],
  ['H 1 * * * x', /H is not supported/],
  ['0 0 5 * * * x', /too many schedule fields/],
  ['0 5 * * *', /command is missing/],
  ['0 5 * mon.sh', /only three/],
  ['@dayly x', /unsupported macro/],
  ['\x1b[32mA=1\x1b[0m', /colour code/],
  ['export A=1', /export/],
  ['A="b" # why', /quotes/],
  ['  && continued here and on', /neither a schedule/],
])('%s is rejected with its cause', (line, expected) => {
  expect(cause(line)).toMatch(expected)
})

test('in a system crontab, a command with arguments is not mistaken for a user', () => {
  expect(cause('0 5 * * * /bin/backup --all', { system: true })).toBe('user or command is missing')
})

test("the marks that only quieten cron's own log and mail are dropped", () => {
  expect(entry('-0 5 * * * -n -q backup -q')).toMatchObject({ expression: '0 5 * * *', command: 'backup -q' })
})

test('blanks and line ends never change what is read', () => {
  const blanks = fc.string({ unit: fc.constantFrom(' ', '\t'), minLength: 1, maxLength: 3 })
  const command = fc.stringMatching(/^\/[a-z]{1,5}( {1,2}[a-z#=$>"']{1,5}){0,3}$/)
  fc.assert(
    fc.property(blanks, fc.constantFrom('\n', '\r\n', '\r'), command, (gap, end, text) => {
      const lines = [`${gap}A${gap}=${gap}b${gap}`, gap, ['', '5', '4', '*', '*', 'sun', text, ''].join(gap)]
      expect(parseCrontab(lines.join(end))).toEqual(parseCrontab(`A=b\n\n5 4 * * sun ${text}\n`))
      expect(entry(lines.join(end)).command).toBe(text)
    }),
    { seed: 1 },
  )
})

test('every line that is not blank, a comment or a variable is either taken or rejected', () => {
  const word = fc.constantFrom('*', '5', '*/5', '99', '@daily', 'mon', 'root', 'x', '%', '\\', '"', '-', '\0', 'é')
  const line = fc.array(word, { minLength: 1, maxLength: 8 }).map((words) => words.join(' '))
  fc.assert(
    fc.property(fc.array(line), fc.boolean(), (lines, system) => {
      const { entries, rejected } = parseCrontab(lines.join('\n'), { system })
      const numbers = [...entries, ...rejected].map(({ line }) => line).sort((a, b) => a - b)
      expect(numbers).toEqual(lines.map((_, index) => index + 1))
      for (const { cause } of rejected) expect(cause).not.toContain('undefined')
    }),
    { seed: 1, numRuns: 300 },
  )
})

test('a key stays when lines move and variables change, and a repeated line has its own', () => {
  const keys = (text) => withKeys(parseCrontab(text).entries, 'runner').map(({ key }) => key)
  const [a, b, again] = keys('@daily a\n@daily b\n@daily a')
  expect(new Set([a, b, again]).size).toBe(3)
  expect(keys('X=1\n\n@daily b\n@daily a')).toEqual([b, a])
})

test.each([
  ['/opt/bin/backup --password hunter2', 'backup'],
  ['cd /opt/shop && ./bin/backup >> log 2>&1', 'backup'],
  ['[ $(date +%d) -le 7 ] && /opt/verify', 'verify'],
  ['TOKEN="very secret" nice -n 10 php /srv/artisan schedule:run', 'artisan'],
  ['flock -n /tmp/x.lock python3 -u sync.py', 'sync.py'],
  ['test -x /bin/a || ( cd / && run-parts /etc/cron.daily )', 'run-parts'],
  ['$HOME/bin/tidy', 'tidy'],
])('%s is named after its program', (command, name) => {
  expect(programName(command)).toBe(name)
})
