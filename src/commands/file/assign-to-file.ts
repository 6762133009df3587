import { z } from 'zod'
import { scopeOf } from '../../domain/access/scope.ts'
import { found } from '../../domain/refusal.ts'
import { requireUse } from '../../domain/workflow/access.ts'
import { findFileEntries, storeFileEntries } from '../../store/file/entries.ts'
import { findWorkflows } from '../../store/rows.ts'
import { byId } from '../../store/tables.ts'
import { type Caller, homeIdOf, lockHome } from '../caller.ts'
import { list, parse, text } from '../inputs/parse.ts'

const assignment = z.object({ file: text(255), ids: list(z.string(), 10_000) })

/** A file prunes what belongs to it, so this is only for whoever may delete each of the things. */
export function assignToFile(caller: Caller, input: unknown): Promise<void> {
  const { file, ids } = parse(assignment, input)
  return caller.db.transaction(async (tx) => {
    await lockHome(caller, tx)
    const entries = byId(await findFileEntries(tx, scopeOf(caller.principal)))
    for (const [index, id] of ids.entries())
      found(entries.get(id), 'calendar, pool, channel or workflow', ['ids', String(index)])
    for (const workflow of await findWorkflows(tx, ids)) requireUse(caller.principal, workflow, ['ids'])
    await storeFileEntries(tx, homeIdOf(caller), file, ids)
  })
}
