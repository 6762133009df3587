import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { buildSchema, findBreakingChanges } from 'graphql'
import { expect, test } from 'vitest'
import { schema } from '../../src/graphql/schema/index.ts'
import { findNewerProgram } from '../support/programs.ts'
import { startServer } from '../support/server.ts'

const python = findNewerProgram('python3')
const PRINT_SCHEMA = `
import json, sys, urllib.request as http
from graphql import build_client_schema, get_introspection_query, print_schema
query = get_introspection_query(specified_by_url=True, directive_is_repeatable=True, input_value_deprecation=True)
request = http.Request(sys.argv[1], json.dumps({"query": query}).encode(), {"Content-Type": "application/json"})
print(print_schema(build_client_schema(json.load(http.build_opener(http.ProxyHandler({})).open(request))["data"])))`

test.skipIf(!python)("Python's graphql-core reads the whole schema by introspection", async () => {
  const { url } = await startServer()
  const { stdout } = await promisify(execFile)(python, ['-c', PRINT_SCHEMA, `${url}/graphql`])
  expect(findBreakingChanges(schema, buildSchema(stdout))).toEqual([])
})
