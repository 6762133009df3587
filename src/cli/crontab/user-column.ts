import { existsSync, readFileSync } from 'node:fs'
import { userInfo } from 'node:os'
import { join } from 'node:path'
import { type Entry, parseCrontab } from './parse.ts'
import { PRELUDES, WRAPPERS } from './to-jobs.ts'

// The file may come from another machine.
const COMMON_USERS = 'root www-data apache nginx postgres mysql nobody deploy ubuntu ec2-user'.split(' ')
const PROGRAM_DIRECTORIES = ['/usr/local/bin', '/usr/local/sbin', '/usr/bin', '/usr/sbin', '/bin', '/sbin']

/** The first line that seems to name a user before its command. */
export function lineWithUser(text: string): Entry | undefined {
  const users = new Set([...COMMON_USERS, ...localUsers()])
  // A line that cannot be imported still shows the file's form.
  const { entries } = parseCrontab(text.replace(/@reboot\b/g, '@daily'), { system: true })
  return entries.find(({ user, command, env }) => {
    // Many users share their name with a program, which an option or an operator gives away.
    if (!user || /^[-&|;<>#\d]/.test(command)) return false
    return users.has(user) || (startsCommand(command) && !isProgram(user, env.PATH))
  })
}

function localUsers(): string[] {
  const passwd = existsSync('/etc/passwd') ? readFileSync('/etc/passwd', 'utf8') : ''
  return [userInfo().username, ...(passwd.match(/^[^:\n]+(?=:)/gm) ?? [])]
}

function startsCommand(command: string): boolean {
  const [word = ''] = command.split(/\s/)
  return /^(cd|test|\[)$|\/s?bin\/|\.sh$/.test(word) || WRAPPERS.test(word)
}

function isProgram(word: string, path = ''): boolean {
  const directories = [...PROGRAM_DIRECTORIES, ...path.split(':').filter(Boolean)]
  return PRELUDES.test(word) || WRAPPERS.test(word) || directories.some((name) => existsSync(join(name, word)))
}
