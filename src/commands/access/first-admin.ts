import { newToken, sha256 } from '../../domain/access/tokens.ts'
import type { Services } from '../../services.ts'
import { findPrincipalByToken, savePrincipals } from '../../store/access/principals.ts'
import { readCluster, setFirstAdmin } from '../../store/cluster/cluster.ts'
import { takeTurn } from '../../store/cluster/locks.ts'
import { findPrincipals } from '../../store/rows.ts'
import { readAdminToken, writeAdminToken } from './admin-token-file.ts'
import { newPrincipal } from './principals.ts'

/**
 * Makes sure that there is an admin to sign in as, and returns that admin's token if this node knows it.
 * A configured token always works, which is also the way back in for an operator who has lost theirs.
 */
export function ensureFirstAdmin({ db, settings }: Services): Promise<string | null> {
  return db.transaction(async (tx) => {
    await takeTurn(tx, 'principals')
    const { firstAdminId } = await readCluster(tx)
    const known = settings.adminToken ?? (await readAdminToken(settings.dataDir))
    const holder = known ? await findPrincipalByToken(tx, sha256(known)) : undefined
    if (holder?.role === 'ADMIN') return known
    if (holder && settings.adminToken)
      throw new Error(`CRONFIRE_ADMIN_TOKEN is the token of ${holder.name}, who is no admin`)
    if (firstAdminId && !settings.adminToken) return null

    const token = settings.adminToken ?? newToken()
    // The file comes first: a crash in between must not leave an admin whose token nobody has.
    if (!settings.adminToken) await writeAdminToken(settings.dataDir, token)
    const [first] = await findPrincipals(tx, firstAdminId ? [firstAdminId] : [])
    if (first?.revokedAt && first.tokenHash === sha256(token)) return null
    const admin = first?.role === 'ADMIN' && !first.revokedAt ? first : newPrincipal('admin', 'ADMIN', token, tx.now)
    await savePrincipals(tx, [{ ...admin, tokenHash: sha256(token) }])
    await setFirstAdmin(tx, admin.id)
    tx.hints.add('access')
    return token
  })
}
