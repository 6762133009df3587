import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { request } from 'undici'

const answers = (url: string) =>
  request(`${url}/healthz`)
    .then(({ body }) => body.dump())
    .then(
      () => true,
      () => false,
    )

/** Whether the embedded database's last owner is gone without having closed it. */
async function wasAbandoned(dataDir: string): Promise<boolean> {
  if (!existsSync(join(dataDir, 'pgdata/postmaster.pid'))) return false
  // Loaded on demand: the directory lock is a native module, which not every platform has.
  const { isLocked } = await import('../db/embedded/directory-lock.ts')
  return !isLocked(dataDir)
}

/** Whether `dataDir` holds a database that no server serves. `url` is the one that its last server left in it. */
export async function isAtRest(dataDir: string, url: string | undefined): Promise<boolean> {
  if (!existsSync(join(dataDir, 'pgdata'))) return false
  if (!url) return true
  const [isAnswered, isAbandoned] = await Promise.all([answers(url), wasAbandoned(dataDir)])
  const urlFile = join(dataDir, 'url')
  if (isAnswered && isAbandoned) {
    throw new Error(
      `The server of ${dataDir} was killed, and another now answers at ${url}. ` +
        `To back up the directory, delete ${urlFile}. To back up that server, add --url ${url}.`,
    )
  }
  // A backup closes the database, after which nothing would show that the URL is stale.
  if (isAbandoned) rmSync(urlFile, { force: true })
  return !isAnswered
}
