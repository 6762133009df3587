// Which file a job belongs to.
import { createHash } from 'node:crypto'
import { realpathSync } from 'node:fs'
import type { JobsFile } from './schema.ts'
import { isOwnerLabel, ownerLabel } from './to-spec.ts'

/** Stands for a pipe without a name, which owns no job. */
export const PIPE = ownerLabel('-')

export interface Owner {
  label?: string
  isNamed: boolean
  /** An export, which may list the jobs of other files without their having moved. */
  isCopy: boolean
}

/** For what is saved outside of any file. It stays with the file that it has. */
export const NO_OWNER: Owner = { isNamed: false, isCopy: true }

export function ownerOf(path: string, { name, exported = false }: JobsFile): Owner {
  if (name) return { label: ownerLabel(name), isNamed: true, isCopy: false }
  if (path === '-' || path.startsWith('/dev/')) return { isNamed: false, isCopy: exported }
  // By the whole path, so that two files called jobs.yaml never prune each other's jobs.
  const label = ownerLabel(createHash('sha256').update(realpathSync(path)).digest('hex').slice(0, 12))
  return { label, isNamed: false, isCopy: exported }
}

export function fileOf({ labels, lastFile }: { labels: string[]; lastFile?: string | null }): string | undefined {
  const label = labels.find(isOwnerLabel)
  return lastFile === PIPE && !label ? undefined : (lastFile ?? label)
}

/** A job's file once `owner` has listed it. A copy takes only jobs that have none, and other files only those that have. */
export function nextFile(current: string | undefined, { label, isCopy }: Owner): string | undefined {
  return isCopy ? (current ?? label) : current && (label ?? PIPE)
}
