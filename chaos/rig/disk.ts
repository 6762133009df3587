import { execFile, execFileSync } from 'node:child_process'
import { appendFile, mkdir, rm, statfs } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'

const run = promisify(execFile)
const MEGABYTE = 2 ** 20
const ROOMY = '2g'

export interface Disk {
  fill(): Promise<void>
  free(): Promise<void>
  unmount(): void
}

/** Mounts a filesystem of its own at `path`. Null where that is not allowed, and `path` is then a plain directory. */
export async function mountDisk(path: string): Promise<Disk | null> {
  await mkdir(path, { recursive: true })
  if (!(await run('mount', ['-t', 'tmpfs', '-o', `size=${ROOMY}`, 'tmpfs', path]).catch(() => null))) return null
  const ballast = join(path, 'ballast')
  const resize = (size: string | number) => run('mount', ['-o', `remount,size=${size}`, path])
  const unmount = () => {
    process.off('exit', unmount)
    execFileSync('umount', ['--lazy', path])
  }
  process.once('exit', unmount)
  return {
    async fill() {
      const { blocks, bfree, bsize } = await statfs(path)
      // Room for one more WAL segment, which may be made between the two calls.
      await resize((blocks - bfree) * bsize + 20 * MEGABYTE)
      await appendFile(ballast, Buffer.alloc(64 * MEGABYTE)).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== 'ENOSPC') throw error
      })
    },
    async free() {
      await resize(ROOMY)
      await rm(ballast)
    },
    unmount,
  }
}

export const canLimitFileSize = (): Promise<boolean> => run('prlimit', ['--version']).then(Boolean, () => false)

/** The stand-in for a full disk: the kernel refuses a process's writes. The process may have ended meanwhile. */
export async function limitFileSize(pid: number, bytes: number | 'unlimited'): Promise<void> {
  await run('prlimit', ['--pid', String(pid), `--fsize=${bytes}:`]).catch(() => {})
}
