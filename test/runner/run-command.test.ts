import { spawnSync } from 'node:child_process'
import { realpathSync } from 'node:fs'
import { tmpdir, userInfo } from 'node:os'
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { runCommand } from '../../src/runner/run-command.ts'

function run(command, { env = {}, signal = new AbortController().signal, progress = () => {}, ...rest } = {}) {
  const variables = Object.entries(env).map(([name, value]) => ({ name, value }))
  return runCommand({ command: { command, env: variables, ...rest }, signal, progress })
}

/** Stops the command at its first output. */
function runAndStop(command) {
  const stop = new AbortController()
  return run(command, { signal: stop.signal, progress: () => stop.abort(new Error('A person asked.')) })
}

const isRunning = (pid) => /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid.trim()]).stdout.toString().trim())

afterEach(() => vi.unstubAllEnvs())

describe('a command', () => {
  it('succeeds on exit code 0, with its output kept', async () => {
    expect(await run('echo out; echo err >&2')).toEqual({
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
    const lines = output.stdout.split('\n').filter((line) => line && !/^(PWD|SHLVL|_)=/.test(line))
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

  it('makes progress by its output, and none while it is quiet', async () => {
    const progress = vi.fn()
    await run('true', { progress })
    expect(progress).not.toHaveBeenCalled()
    await run('echo working >&2', { progress })
    expect(progress).toHaveBeenCalledWith()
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
