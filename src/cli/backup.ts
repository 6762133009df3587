import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { Command, Option } from 'commander'
import { isAtRest } from '../backup/directory.ts'
import type { Summary } from '../backup/format.ts'
import { restoreBackup } from '../backup/restore.ts'
import { fromDatabase, fromServer, saveBackup } from '../backup/save.ts'
import { connectionOf } from '../client/connection.ts'
import { flagOf, parseSettings, variableOf } from '../config.ts'
import { plural } from '../domain/time.ts'
import { findToken, readDataFile } from './context.ts'

interface Flags {
  dataDir?: string
  databaseUrl?: string
  url?: string
  force?: boolean
}

const setting = (name: string, help: string) => new Option(`${flagOf(name)} <value>`, help).env(variableOf(name))

function parse(command: Command, argv: string[]) {
  command.addOption(setting('dataDir', "the embedded database's directory (default: .cronfire)"))
  command.addOption(setting('databaseUrl', 'a PostgreSQL database, in place of the embedded one'))
  const flags = command.parse(argv, { from: 'user' }).opts<Flags>()
  // A flag says more than a variable that happens to be set.
  const byFlag = (name: string) => command.getOptionValueSource(name) === 'cli'
  const isOverruled = (name: string) => !byFlag(name) && ['url', 'dataDir', 'databaseUrl'].some(byFlag)
  const { dataDir, databaseUrl } = parseSettings({
    dataDir: flags.dataDir || undefined,
    databaseUrl: (!isOverruled('databaseUrl') && flags.databaseUrl?.trim()) || undefined,
  })
  const url = isOverruled('url') ? undefined : flags.url
  return { file: String(command.args[0]), force: flags.force, url, dataDir: resolve(dataDir), databaseUrl }
}

const contentsOf = ({ rowsByTable }: Summary) =>
  `${plural(rowsByTable.get('Lineage') ?? 0, 'job')} and ${plural(rowsByTable.get('Fire') ?? 0, 'fire')}`

/** Without the password. */
const nameOf = (databaseUrl: string) => `PostgreSQL at ${databaseUrl.replace(/^[^/]*\/\/([^/]*@)?|\?.*/g, '')}`

export async function backup(argv: string[]): Promise<void> {
  const command = new Command('cronfire backup')
    .description('Write everything to one file, as of one instant. The server may be running.')
    .argument('<file>', 'such as cronfire-backup.gz')
    .option('-f, --force', 'replace the file if it exists')
    .addOption(setting('url', "a running server; CRONFIRE_TOKEN is an admin's"))
  const { file, force, url: givenUrl, dataDir, databaseUrl } = parse(command, argv)
  if (existsSync(file) && !force) throw new Error(`${file} exists. Choose another name, or add --force to replace it.`)

  async function save(name: string, source: Parameters<typeof saveBackup>[1]): Promise<void> {
    process.stdout.write(`Saved ${contentsOf(await saveBackup(file, source))} from ${name} to ${file}\n`)
  }
  if (databaseUrl) return save(nameOf(databaseUrl), fromDatabase(databaseUrl))
  const url = givenUrl || readDataFile(dataDir, 'url')
  if (!givenUrl && (await isAtRest(dataDir, url))) return save(dataDir, fromDatabase(dataDir))
  if (!url) throw new Error(`There is no database in ${dataDir}. Name one with --data-dir, --database-url or --url.`)
  const connection = connectionOf({ url, token: findToken(process.env, dataDir, url) })
  const route = new URL('backup', connection.url)
  await save(route.origin, fromServer(route, await connection.token.authorization()))
}

export async function restore(argv: string[]): Promise<void> {
  const command = new Command('cronfire restore')
    .description('Fill an empty database, of either kind, from a backup. The copy does not fire until told to.')
    .argument('<file>', 'what "cronfire backup" wrote')
  const { file, dataDir, databaseUrl } = parse(command, argv)
  const summary = await restoreBackup(file, databaseUrl ?? dataDir)
  for (const table of summary.leftOut) {
    process.stderr.write(`Left out the table ${JSON.stringify(table)}, which is not cronfire's.\n`)
  }
  process.stdout.write(`Restored ${contentsOf(summary)}, as of ${summary.createdAt}, into ${databaseUrl ? nameOf(databaseUrl) : dataDir}

The scheduler is suspended, so nothing fires. Once the original server has stopped for good, start this one and run:

  CRONFIRE_TOKEN=TOKEN cronfire scheduler resume

All tokens are as they were; TOKEN is an admin's. Without one, start the server with a new CRONFIRE_ADMIN_TOKEN.
`)
}
