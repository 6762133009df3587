import { spawnSync } from 'node:child_process'
import { readdirSync, realpathSync, statSync } from 'node:fs'
import { tmpdir, userInfo } from 'node:os'
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { runCommand } from '../../src/runner/keeper/run-command.ts'
import { readLogFiles } from '../../src/runner/log-files.ts'
import { RunDirectory } from '../../src/runner/run-directory.ts'
import { until } from '../support/api.ts'
import { scratchDirectory } from '../support/database.ts'

const newRun = () => new RunDirectory(scratchDirectory())
const logIn = (kept, from = 0) => readLogFiles(kept, from, 1e9).bytes.toString()

function run(command, { env = {}, kept = newRun(), ...rest } = {}) {
  const variables = Object.entries(env).map(([name, value]) => ({ name, value }))
  return runCommand({ command, env: variables, variables: [], ...rest }, kept)
}

/** Stops the command at its first output. */
async function runAndStop(command) {
  const kept = newRun()
  const result = run(command, { kept })
  await until(() => logIn(kept))
  kept.write('stop', 'A person asked.')
  return result
}

const isRunning = (pid) => /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid.trim()]).stdout.toString().trim())

afterEach(() => vi.unstubAllEnvs())

describe('a command', () => {
  it('succeeds on exit code 0, with its output kept', async () => {
    expect(await run('echo out; echo err > /dev/stderr')).toEqual({
      status: 'SUCCESS',
      summary: 'Exited with code 0.',
      output: { exitCode: 0, signal: null, stdout: 'out\n', stderr: 'err\n' },
    })
  })

  it.each([
    ['exit 3', 'Exited with code 3.'],
    ['no-such-program', "check the job's PATH"],
    ['kill -KILL $$', 'Killed by SIGKILL.'],
  ])('fails on `%s`', async (command, summary) => {
    expect(await run(command)).toMatchObject({ status: 'FAILED', summary: expect.stringContaining(summary) })
  })

  it("gets cron's environment and its own variables, and nothing of the runner's", async () => {
    vi.stubEnv('CRONFIRE_TOKEN', 'secret')
    const { output } = await run('env', { env: { GREETING: 'a "b" $c', LOGNAME: 'other' } })
    const { username, homedir } = userInfo()
    const lines = output.stdout.split('\n').filter((line) => line && !/^(PWD|SHLVL|_|CRONFIRE_OUTPUT)=/.test(line))
    expect(lines.sort()).toEqual([
      'GREETING=a "b" $c',
      `HOME=${homedir}`,
      `LOGNAME=${username}`,
      'PATH=/usr/bin:/bin',
      'SHELL=/bin/sh',
      `USER=${username}`,
    ])
  })

  it('runs in its HOME, under its SHELL', async () => {
    const HOME = realpathSync(tmpdir())
    const { output } = await run('echo $0; pwd', { env: { HOME, SHELL: '/bin/bash' } })
    expect(output.stdout).toBe(`/bin/bash\n${HOME}\n`)
  })

  it.each([{ SHELL: '/no/such/shell' }, { HOME: '/no/such/home' }])('says why it cannot start with %j', (env) =>
    expect(run('true', { env })).rejects.toThrow('Could not start the command (ENOENT)'),
  )

  it('reads its stdin, finds it empty without one, and may ignore it', async () => {
    expect((await run('cat', { stdin: 'one\ntwo' })).output.stdout).toBe('one\ntwo')
    expect((await run('cat')).output.stdout).toBe('')
    expect((await run('true', { stdin: 'x'.repeat(1e6) })).status).toBe('SUCCESS')
  })

  it('keeps only the tail of a long output', async () => {
    const { output } = await run('seq 1 200000')
    expect(output.stdout).toHaveLength(16_384)
    expect(output.stdout).toMatch(/^….*\n200000\n$/s)
  })

  it.each(['/usr/bin', 'bin', '~/bin'])('runs in the directory %s', async (directory) => {
    expect((await run('pwd', { directory, env: { HOME: '/usr' } })).output.stdout).toBe('/usr/bin\n')
  })

  it.each([
    ['{"rows": [1]}', { rows: [1] }, ''],
    ['\uFEFF 42\r\n', 42, ''],
    ['/tmp/a file\n', '/tmp/a file', ''],
    ['\n', undefined, ''],
    ['{"rows": ', undefined, ' CRONFIRE_OUTPUT is not valid JSON, and was left out.'],
    ['1'.repeat(70_000), undefined, ' CRONFIRE_OUTPUT is larger than 64 KiB, and was left out.'],
  ])('gives data through CRONFIRE_OUTPUT (%#)', async (stdin, data, note) => {
    const { summary, output } = await run('cat > "$CRONFIRE_OUTPUT"', { stdin })
    expect([output.data, summary]).toEqual([data, `Exited with code 0.${note}`])
  })

  it('logs whole characters and secrets, whatever comes between their halves', async () => {
    const kept = newRun()
    const halves = (one, two) => `printf '${one}'; sleep 0.6; echo between >&2; sleep 0.1; printf '${two}'`
    const command = `${halves('to s3cr', 'et-host \\342\\202')}; sleep 0.1; printf '\\254 hun'; sleep 0.1; echo ter2`
    const { output } = await run(command, { kept, env: { HOST: 's3cret-host', PASSWORD: 'hunter2' } })
    expect(logIn(kept).replace('between\n', '')).toBe('to s3cret-host € ***\n')
    expect(logIn(kept)).toContain('s3cret-host')
    expect(output.stdout).toBe('to s3cret-host € ***\n')
  })

  it('masks in its result a password or a token inside a variable of any name', async () => {
    const env = { DATABASE_URL: 'postgres://app:hunter2@db/shop', HEADER: 'Bearer abcd1234' }
    const { output } = await run('echo $DATABASE_URL; echo $HEADER >&2', { env })
    expect(output).toMatchObject({ stdout: 'postgres://app:***@db/shop\n', stderr: 'Bearer ***\n' })
  })

  it('keeps only the head and the tail of a flood on the disk', async () => {
    const kept = newRun()
    await run('echo first; yes 0123456789 | head -c 55000000; echo last', { kept })
    const bytes = readdirSync(kept.path).reduce((sum, name) => sum + statSync(kept.pathOf(name)).size, 0)
    expect(Math.floor(bytes / 2 ** 21)).toBe(8)
    const head = logIn(kept)
    const tail = readLogFiles(kept, head.length, 1e9)
    expect([head.slice(0, 8), tail.bytes.subarray(-7).toString(), tail.offset + tail.bytes.length]).toEqual([
      'first\n01',
      '9\nlast\n',
      55_000_011,
    ])
  })

  it('is ended at its timeout', async () => {
    expect(await run('sleep 600', { timeoutSeconds: 0.05 })).toMatchObject({
      status: 'TIMEOUT',
      output: { signal: 'SIGTERM' },
    })
  })

  it('is not ended by a timeout too long for one timer', async () => {
    expect((await run('seq 1 200000', { timeoutSeconds: 2 ** 31 - 1 })).status).toBe('SUCCESS')
  })

  it('loses its whole process group when stopped, even a child that ignores SIGTERM', async () => {
    const { status, summary, output } = await runAndStop(`sh -c 'trap "" TERM; echo $$; exec sleep 600' & wait`)
    expect({ status, summary }).toEqual({ status: 'FAILED', summary: 'Stopped before it ended. A person asked.' })
    await expect.poll(() => isRunning(output.stdout)).toBe(false)
  }, 30_000)

  it('ends with its shell, and leaves alone what it put in the background', async () => {
    const { status, output } = await run('sleep 600 & echo $!')
    onTestFinished(() => process.kill(Number.parseInt(output.stdout, 10)))
    expect(status).toBe('SUCCESS')
    expect(isRunning(output.stdout)).toBe(true)
  })
})
