// Two actions for jobs and workflow steps to target.
//
//   cronfire serve --config examples/actions.mjs
import { opendir, stat, statfs } from 'node:fs/promises'
import { join } from 'node:path'
import { defineAction, z } from 'cronfire'

export default [
  defineAction({
    name: 'measure-folder',
    description: 'Counts the files under a folder, and their bytes.',
    input: z.object({ path: z.string().min(1) }),
    timeoutSeconds: 600,
    safeToRepeat: true,
    async run({ path }, { signal, progress }) {
      const total = { files: 0, bytes: 0 }
      for await (const entry of await opendir(path, { recursive: true })) {
        signal.throwIfAborted()
        if (!entry.isFile()) continue
        total.bytes += (await stat(join(entry.parentPath, entry.name))).size
        progress(`${++total.files} files`)
      }
      return total
    },
  }),

  defineAction({
    name: 'require-free-space',
    description: 'Fails unless a disk has room: for `bytes`, or else for what a workflow step named "measure" found.',
    input: z.object({ path: z.string().min(1), bytes: z.number().nonnegative().optional() }),
    timeoutSeconds: 10,
    safeToRepeat: true,
    async run({ path, bytes }, { steps }) {
      const needed = bytes ?? steps?.measure?.output.bytes
      if (needed === undefined) throw new Error('Give `bytes`, or run this after a step named "measure".')
      const { bavail, bsize } = await statfs(path)
      const free = bavail * bsize
      if (free < needed) throw new Error(`Only ${free} bytes are free, and ${needed} are needed.`)
      return { needed, free }
    },
  }),
]
