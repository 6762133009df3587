// Makes up the shop's orders for a month, one file a day: node examples/etl/make-orders.mjs DIRECTORY 2025-11
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const COUNTRIES = ['CA', 'DE', 'JP', 'US']
const PRICES = Object.entries({ cup: 900, kettle: 4500, tea: 650 })

const [directory, month = ''] = process.argv.slice(2)
if (!directory || !/^\d{4}-(0[1-9]|1[0-2])$/.test(month)) {
  console.error('Give a directory and a month, such as /tmp/etl 2025-11.')
  process.exit(2)
}

mkdirSync(join(directory, 'source'), { recursive: true })
for (const day = new Date(`${month}-01`); day.toISOString().startsWith(month); day.setUTCDate(day.getUTCDate() + 1)) {
  const [date, seed] = [day.toISOString().slice(0, 10), day.getUTCDate()]
  const orders = Array.from({ length: 20 + seed }, (_, index) => {
    const [product, cents] = PRICES[(index + seed) % PRICES.length]
    return `${date}-${index + 1},${COUNTRIES[(index * seed) % COUNTRIES.length]},${product},${cents}\n`
  })
  writeFileSync(join(directory, 'source', `${date}.csv`), orders.join(''))
}
