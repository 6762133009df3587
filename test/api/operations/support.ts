export const get = (server, path, token = server.token) =>
  fetch(server.url + path, { headers: token ? { authorization: `Bearer ${token}` } : {} })

/** A node's metrics, as values by series. */
export async function scrape(server) {
  const lines = (await (await get(server, '/metrics')).text()).split('\n').filter((line) => /^[a-z]/.test(line))
  return Object.fromEntries(lines.map((line) => line.split(' ')).map(([series, value]) => [series, Number(value)]))
}
