import { existsSync, readFileSync } from 'node:fs'
import { userInfo } from 'node:os'
import { join } from 'node:path'
import { type Entry, parseCrontab } from './parse.ts'
import { PRELUDES, WRAPPERS } from './to-jobs.ts'

// The file may come from another machine.
const COMMON_USERS = 'root www-data apache nginx postgres mysql nobody deploy ubuntu ec2-user'.split(' ')
const CRON_PATH = '/usr/bin:/bin'
const BUILTINS = 'alias case echo eval exit getopts hash kill printf read trap type ulimit unset until wait'.split(' ')
/** An assignment, a group, a variable, a path or a script. */
const COMMAND_START = /^(\w+=|[({]|["']?(\$|[\w.~+-]*\/)|.*\.sh$)/

/** The first line that seems to name a user before its command. */
export function lineWithUser(text: string): Entry | undefined {
  const users = new Set([...COMMON_USERS, ...localUsers()])
  // A line that cannot be imported still shows the file's form.
  const { entries } = parseCrontab(text.replace(/@reboot\b/g, '@daily'), { system: true })
  return entries.find(({ user, command, env }) => {
    // Many users share their name with a program, which an option or an operator gives away.
    if (!user || /^[-&|;<>#\d]/.test(command)) return false
    return users.has(user) || (isCommand(command, env.PATH) && !WRAPPERS.test(user) && !isProgram(user, env.PATH))
  })
}

function localUsers(): string[] {
  const passwd = existsSync('/etc/passwd') ? readFileSync('/etc/passwd', 'utf8') : ''
  return [userInfo().username, ...(passwd.match(/^[^:\n]+(?=:)/gm) ?? [])]
}

function isCommand(text: string, path = CRON_PATH): boolean {
  const [word = '', argument = ''] = text.split(/\s+/)
  if (COMMAND_START.test(word) || WRAPPERS.test(word)) return true
  // Before a lone word such as `sync` may stand a program from a directory that only the crontab's machine has.
  const mayBeSubcommand = /^([&|;<>#]|\d>|$)/.test(argument) && !path.split(':').every((name) => existsSync(name))
  return !mayBeSubcommand && (isProgram(word, path) || isProgram(word))
}

function isProgram(word: string, path = CRON_PATH): boolean {
  return PRELUDES.test(word) || BUILTINS.includes(word) || path.split(':').some((name) => existsSync(join(name, word)))
}
