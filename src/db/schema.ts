// An installation is the tables of one schema.
import pg from 'pg'
import type { Backend } from './backend.ts'

const NO_PRIVILEGE = '42501'
const NAME_TAKEN = ['42P07', '42710', '42723']

/** How many migrations an installation in `schema` has had, as far as this role can see. */
async function countMigrations(pool: pg.Pool, schema: string): Promise<number> {
  const { rowCount } = await pool.query(
    `SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
     WHERE nspname = $1 AND relname IN ('_prisma_migrations', 'Lineage') AND has_table_privilege(c.oid, 'SELECT')`,
    [schema],
  )
  if (rowCount !== 2) return 0
  return (await pool.query(`SELECT FROM ${pg.escapeIdentifier(schema)}._prisma_migrations`)).rows.length
}

/** Tables alone prove nothing, as Prisma's own tools did honour `?schema=`. */
async function hasBeenServed(pool: pg.Pool, schema: string): Promise<boolean> {
  return (await countMigrations(pool, schema)) > 0 && (await pool.query('SELECT FROM "Cluster"')).rows.length > 0
}

/** Version 0.1.0, which has one migration, ignored `?schema=`. To honour it now would start that installation empty. */
export async function refuseMisplaced({ pool, schema, defaultSchema }: Backend): Promise<void> {
  if (!defaultSchema || (await hasBeenServed(pool, schema))) return
  if ((await countMigrations(pool, defaultSchema)) !== 1) return
  throw new Error(
    `The schema "${schema}" has no data of cronfire's, but "${defaultSchema}" holds the tables of version 0.1.0, ` +
      'which ignored ?schema=. To go on with them, remove ?schema= from the database URL. ' +
      'If they are of another installation, upgrade that one first.',
  )
}

// current_schema() passes over a schema that is absent, or closed to the role. The search path names only ours.
const FIND_SCHEMA = `
  SELECT schema, current_user AS role,
    has_schema_privilege(n.oid, 'USAGE') AND has_schema_privilege(n.oid, 'CREATE') AS allowed
  FROM coalesce(current_schema(), (parse_ident(current_setting('search_path')))[1]) schema
  LEFT JOIN pg_namespace n ON nspname = schema`

/** Makes the session's schema if it is absent, and throws if the role may not create tables in it. */
export async function ensureSchema(client: pg.PoolClient): Promise<void> {
  const found = (await client.query(FIND_SCHEMA)).rows[0]
  if (found.allowed) return
  const [schema, role] = [found.schema, found.role].map(pg.escapeIdentifier)
  const refusal = (what: string, remedy: string) =>
    new Error(`The role ${role} may not create ${what}. Have the database's owner run: ${remedy}`)
  if (found.allowed === false) throw refusal("cronfire's tables", `GRANT USAGE, CREATE ON SCHEMA ${schema} TO ${role}`)
  await client.query(`CREATE SCHEMA ${schema}`).catch((error: pg.DatabaseError) => {
    throw error.code === NO_PRIVILEGE ? refusal('its schema', `CREATE SCHEMA ${schema} AUTHORIZATION ${role}`) : error
  })
}

/** What to do about a migration that failed for the place in which it ran. */
export function adviceOn({ code = '' }: pg.DatabaseError): string {
  if (code === NO_PRIVILEGE) return ". Start once as the role that owns cronfire's tables."
  return NAME_TAKEN.includes(code) ? '. Give cronfire a schema of its own: add ?schema=NAME to the database URL.' : ''
}
