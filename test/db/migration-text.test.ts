import { expect, test } from 'vitest'
import { migrationsDirectory, readMigrations, tablesOf } from '../../src/db/migrate.ts'
import { Prisma } from '../../src/generated/client.ts'

const migrations = readMigrations(migrationsDirectory)

test('no migration names the schema "public", as the tables may live in any', () => {
  expect(migrations.filter(({ sql }) => /\bpublic"?\./i.test(sql)).map(({ name }) => name)).toEqual([])
})

test('the migrations name every table in a way that a backup finds', () => {
  expect(tablesOf(migrations)).toEqual(expect.arrayContaining(Object.values(Prisma.ModelName)))
})
