import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { dirname } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { eventually, until } from '../support/api.ts'
import { expectFires } from '../support/jobs.ts'
import { BIN, runCronfire } from '../support/process.ts'
import { findProgram } from '../support/programs.ts'
import { startOperator } from './operator.ts'
import { tempFile } from './terminal.ts'

const LONG = { tags: 'long' }
const wrap = (job, script, env = {}) => runCronfire(['wrap', job, '--', 'sh', '-c', script], { env })

async function logOf(server, { id }) {
  const { log } = await server.query('query($id: ID!) { log(id: $id, first: 100) { chunks { text } } }', { id })
  return log.chunks.map(({ text }) => text).join('')
}

async function startWithMonitor(grace = '5m') {
  const operator = await startOperator()
  const job = await operator.json(`add backup --every 1d --ping ${grace}`)
  return { ...operator, job, url: (await operator.json('ping-url backup')).url }
}

test('a monitor is added, exported and applied without its URL, which is printed only on request', async () => {
  const { cronfire, json, job, url } = await startWithMonitor('90s')
  const secret = url.slice(-36)
  const exported = (await cronfire('export')).out
  expect(exported).toMatch(/ping:\s+graceSeconds: 90/)
  expect(JSON.stringify([job, exported, await json('list'), await json('why backup')])).not.toContain(secret)
  await cronfire('apply -', { stdin: exported.replace('graceSeconds: 90', '{}') })
  expect((await cronfire('show backup')).out).toMatch(new RegExp(`Grace +5m\\nPing URL +${url}`))
  expect((await json('ping-url backup --rotate')).url).not.toBe(url)
})

test('a ping outside the schedule is not called manual', async () => {
  const { server, cronfire, job, url } = await startWithMonitor()
  await fetch(url)
  await expectFires(server, job, ['SUCCESS'])
  expect((await cronfire('runs backup')).out).toMatch(/unscheduled +SUCCESS/)
})

test('wrap passes on input, output, signals and the exit code, and reports them', LONG, async () => {
  const { server, job, url } = await startWithMonitor()
  const byName = wrap('backup', 'cat; seq 30000; echo oops > /dev/stderr; exit 3', {
    CRONFIRE_URL: server.url,
    CRONFIRE_TOKEN: server.token,
  })
  byName.child.stdin.end('näme\n')
  const { code, stdout, stderr } = await byName.exited
  expect([code, stdout.slice(0, 7), stdout.slice(-6), stderr]).toEqual([3, 'näme\n1\n', '30000\n', 'oops\n'])
  const [failed] = await expectFires(server, job, ['FAILED'])
  expect(failed.result.summary).toBe('exit code 3')
  expect((await logOf(server, failed)).replace('oops\n', '')).toBe(stdout)

  const waiting = wrap(url, 'echo begun; exec sleep 60')
  const [, running] = await expectFires(server, job, ['FAILED', 'RUNNING'])
  await eventually(async () => expect(await logOf(server, running)).toBe('begun\n'))
  expect((await waiting.kill('SIGTERM')).code).toBe(143)
  expect((await server.fire(running.id)).result).toMatchObject({ summary: 'exit code 143', output: 'begun\n' })
  expect((await runCronfire(['wrap', url, '--', 'no-such-program']).exited).code).toBe(127)
})

test('wrap keeps a quiet command alive past its grace', LONG, async () => {
  const { server, job, url } = await startWithMonitor('9s')
  await wrap(url, 'sleep 11').exited
  await expectFires(server, job, ['SUCCESS'])
})

test('wrap runs its command when the server hangs, is away or was never named', LONG, async () => {
  const hanging = createServer((socket) => socket.on('error', () => {}).resume())
  await once(hanging.listen(0, '127.0.0.1'), 'listening')
  const base = `http://127.0.0.1:${hanging.address().port}`
  async function expectRun(job, env) {
    const { code, stdout, stderr } = await wrap(job, 'echo ran', env).exited
    expect([code, stdout]).toEqual([0, 'ran\n'])
    expect(stderr).toMatch(/^cronfire wrap: this run was not reported: .*\n$/)
    expect(stderr).not.toMatch(/secret|aborted/)
  }
  await Promise.all([
    expectRun(`${base}/ping/secret`),
    expectRun('backup', { CRONFIRE_URL: base, CRONFIRE_TOKEN: 'token' }),
    expectRun('backup', { CRONFIRE_DATA_DIR: dirname(tempFile('none', '')) }),
  ])
  hanging.close()
  await expectRun(`${base}/ping/secret`)
})

test('wrap refuses a command that would lose a word to our own options', async () => {
  const { code, stdout, stderr } = await runCronfire(['wrap', 'backup', 'echo', 'ran', '--json']).exited
  expect([code, stdout, stderr]).toEqual([1, '', expect.stringContaining('put -- before the command')])
})

test('import --monitor keeps all other lines, can be repeated, and prints the crontab even when it fails', async () => {
  const { attempt, server } = await startOperator()
  const stdin = `# nightly\nMAILTO=ops\n@reboot /bin/up\n0\t3 * * *  backup --all\n@daily echo ${'x'.repeat(900)}\n`
  const first = await attempt('import - --monitor --grace 1h', { stdin })
  const lines = first.out.split('\n')
  expect(lines.toSpliced(3, 1)).toEqual(stdin.split('\n').toSpliced(3, 1))
  expect(lines[3]).toMatch(/^0\t3 \* \* \* {2}\/.* wrap http:\S+\/ping\/[\da-f-]{36} -- \/bin\/sh -c 'backup --all'$/)
  expect(first.err).toMatch(/too long for cron.*Made 1 monitor; 0 there already, 2 not monitored/s)
  for (const again of [stdin, first.out, stdin.replaceAll('\n', '\r\n')])
    expect((await attempt('import - --monitor', { stdin: again })).out).toBe(first.out)
  expect(await server.sql(`SELECT name, target->>'graceSeconds' AS grace FROM "CronJob"`)).toEqual([
    { name: 'backup', grace: '3600' },
  ])
  const { err } = await attempt('import - --monitor --dry-run', { stdin: '@daily echo a\\\\b\n' })
  expect(err).not.toContain('keeps both')
  const refused = await attempt('import - --monitor', { stdin, env: { CRONFIRE_TOKEN: 'wrong' } })
  expect([refused.code > 0, refused.out]).toEqual([true, stdin])
})

const [cron, curl] = [findProgram('cron'), findProgram('curl')]
const canIsolate = process.getuid() === 0 && spawnSync('unshare', ['--mount', 'true']).status === 0

/** Debian's daemon, which in its own mount namespace sees this crontab and none of the machine's. */
function startCron(crontab) {
  const script = `for d in /run /etc/cron.d /var/spool/cron/crontabs; do mount -t tmpfs -o mode=755 none $d; done
    cp "$1" /run/crontab; chmod 600 /run/crontab; mount --bind /run/crontab /etc/crontab; exec "$2" -f`
  const daemon = spawn('unshare', ['--mount', 'sh', '-ec', script, 'sh', tempFile('crontab', crontab), cron])
  onTestFinished(() => void daemon.kill())
}

test.skipIf(!cron || !curl || !canIsolate)(
  "Debian's cron pings with curl, and runs imported lines as before",
  LONG,
  async () => {
    const { server, job, url } = await startWithMonitor()
    const linesFor = (file) =>
      [
        String.raw`printf '\%s|' "it's" 'a  b' $GREETING a\\b \$0 > ${file}.1 # a comment`,
        String.raw`cat > ${file}.2%first\% line%it's the second`,
      ].map((command) => `0 0 1 1 * root ${command}\n`)
    const [plain, wrapped] = [tempFile('plain', ''), tempFile('wrapped', '')]
    const env = { CRONFIRE_URL: server.url, CRONFIRE_TOKEN: server.token }
    const file = tempFile('site', `MAILTO=""\nGREETING=hello\n${linesFor(wrapped).join('')}`)
    const { stdout } = await runCronfire(['import', file, '--system', '--monitor'], { env }).exited
    expect(stdout).toContain(BIN)
    const ping = `${curl} -fsS -m 10 --retry 5 --retry-connrefused -o /dev/null`
    const byCurl = `@reboot root ${ping} -I ${url}/start; echo half | ${ping} --data-binary @- ${url}/log; (exit 4); ${ping} ${url}/$?\n`
    // So that the test need not wait for the next minute.
    startCron(`${stdout}${linesFor(plain).join('')}${byCurl}`.replaceAll('0 0 1 1 *', '@reboot'))

    const [fire] = await expectFires(server, job, ['FAILED'])
    expect([fire.result.summary, await logOf(server, fire)]).toEqual(['exit code 4', 'half\n'])
    await until(async () => (await server.sql(`SELECT FROM "Fire" WHERE "resultStatus" = 'SUCCESS'`)).length === 2)
    const written = (file) => [1, 2].map((number) => readFileSync(`${file}.${number}`, 'utf8'))
    await eventually(() => expect(written(plain)).toEqual(written(wrapped)))
    expect(written(wrapped)).toEqual(["it's|a  b|hello|ab|$0|", "first% line\nit's the second\n"])
  },
)
