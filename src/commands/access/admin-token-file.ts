import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'

export const adminTokenPath = (dataDir: string): string => join(dataDir, 'admin-token')

export async function readAdminToken(dataDir: string): Promise<string | null> {
  const text = await readFile(adminTokenPath(dataDir), 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error
  })
  return text?.trim() || null
}

/** Whole or not at all, and for its owner only. */
export async function writeAdminToken(dataDir: string, token: string): Promise<void> {
  const path = adminTokenPath(dataDir)
  await mkdir(dataDir, { recursive: true, mode: 0o700 })
  await rm(`${path}.new`, { force: true })
  await writeFile(`${path}.new`, `${token}\n`, { mode: 0o600, flush: true })
  await rename(`${path}.new`, path)
}
