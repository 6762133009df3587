import { spawnSync } from 'node:child_process'
import { describe, expect, test } from 'vitest'
import { findProgram } from '../support/programs.ts'
import { cli, tempFile } from './terminal.ts'

const dryRun = (stdin, ...flags) => cli(['import', '-', '--dry-run', ...flags], { stdin })

describe('a user column', () => {
  test.each([
    '*/5 * * * * www-data php /srv/artisan schedule:run',
    '@daily root backup',
    '@daily nobody tidy',
    '@daily shop-deploy cd /srv && make',
    '@daily shop-deploy /usr/local/bin/tidy',
    '0 4 * * * shop /opt/app/run',
    '0 5 * * * shop /srv/shop/artisan schedule:run',
    '@daily shop ./run',
    '@daily shop bin/run',
    '@daily shop "$HOME/my app/run"',
    '@daily shop $RUN nightly',
    '@daily shop find /tmp -delete',
    '@daily shop sync',
    '@daily shop LANG=C tidy',
    '@daily shop (cd app; make)',
    '@daily shop . .profile; tidy',
    'PATH=/opt/none\n@daily cat /opt/app/run',
    '@daily someone tidy\n@reboot root prepare',
  ])('in %j stops the whole import, until the caller says which it is', async (text) => {
    const crontab = `@hourly /opt/fine\n${text}\n`
    // There is no server, so this is refused before anything is sent.
    const refused = await cli(['import', '-'], { stdin: crontab })
    expect(refused).toMatchObject({ code: 1, err: expect.stringMatching(/Line [23] .*user.*--system.*--no-system/s) })
    expect((await dryRun(crontab)).err).toBe(refused.err)
    expect((await dryRun(crontab, '--json', '--no-system')).json.entries[1].user).toBeNull()
    expect((await dryRun(crontab, '--json', '--system')).json.entries[0].user).toEqual(expect.any(String))
  })

  test.each([
    'backup',
    'backup --all',
    'sync && tidy',
    'mail -s hi ops',
    'nice /usr/bin/x',
    'cat /usr/bin/x',
    'shop drain',
    'shop --in=/srv/shop',
    'shop >/var/log/shop',
    'shop 2>/dev/null',
    'shop https://example.com/ping',
    'eval $RUN',
    'cat /opt/app/run',
    'cd /opt/bin/x',
  ])('is not seen in "%s"', async (command) => expect((await dryRun(`@daily ${command}\n`)).code).toBe(0))
})

const NOT_IN_DEBIAN = ['5/15 * * * * x', '0 0 ? * * x', '0 0 L * * x', '0 0 * * 6L x', '-0 0 * * * x', '@DAILY x']
const PLAIN = ['1-5/2,*/7 * * JUL sun-sat x', '0 0 * * 6-7 printf "\\n" \\%', '@daily cat%a\\\\b']

describe("a line's report", () => {
  test.each([
    ['CRON_TZ=Pacific/Chatham\n0 9 * * * x', /line 2: Debian's cron ignores CRON_TZ.*Pacific\/Chatham/],
    ['@daily grep "a\\\\.b" log', /line 1: Debian's cron turns \\\\ into \\/],
    ['0 9 * * sat-sun x', /line 1: Debian's cron .*"sat-sun".*Saturday/],
    ['0 9 * * 1,Fri-Sun x', /line 1: Debian's cron .*"Fri-Sun"/],
    ['0 9 * * 1#2 x', /line 1: Debian's cron .*"#2".*every week/],
    ['@daily -n x', /line 1: Debian's cron .*-n/],
    ['@daily rm\u00a0-f old', /line 1: .*no-break space \(U\+00A0\) after "rm"/],
    ['@daily rm a\u202fb', /line 1: .*no-break space \(U\+202F\) after "a"/],
    ['@daily rm\u200b old', /line 1: .*invisible character \(U\+200B\)/],
    ['@daily echo “a b”', /line 1: .*typographic quote/],
    ['@daily ls –l', /line 1: .*typographic dash/],
    ...NOT_IN_DEBIAN.map((line) => [line, /line 1: Debian's cron cannot read/]),
  ])('on %j says where it may not do what it did', async (text, words) => {
    expect(await dryRun(text)).toMatchObject({ code: 0, out: expect.stringMatching(words) })
    expect((await dryRun(text, '--json')).json.remarks).toHaveLength(1)
  })

  test.each(PLAIN)('on %j has no such remark', async (text) => {
    expect((await dryRun(text, '--json')).json.remarks).toEqual([])
  })

  test("names the variables that Debian's cron adds", async () => {
    expect((await dryRun('@daily x')).out).toMatch(/Debian's cron.*locale.*\/etc\/environment/)
  })

  const crontab = findProgram('crontab')

  test.skipIf(!crontab)("agrees with Debian's own syntax check", () => {
    const isRead = (line) => spawnSync(crontab, ['-n', tempFile('crontab', `${line}\n`)]).status === 0
    expect([...NOT_IN_DEBIAN, ...PLAIN].filter(isRead)).toEqual(PLAIN)
  })
})
