import { isIP } from 'node:net'
import { domainToASCII } from 'node:url'
import ipaddr from 'ipaddr.js'

type Address = ipaddr.IPv4 | ipaddr.IPv6
type Range = [Address, number]

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3')
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96')

/** What is wrong with an entry of the allow list, or null. Blank entries are ignored. */
export function checkAllowEntry(entry: string): string | null {
  const text = entry.trim()
  if (text === '' || parseRange(text) || parseHost(text)) return null
  return `${JSON.stringify(text)} is not a host name, an IP address or a CIDR range such as 10.0.0.0/8 (give no scheme, port or wildcard)`
}

/** Makes the test of whether `allow` lists a host, or the address that it has. */
export function createListTest(allow: string[]): (host: string, address?: string) => boolean {
  const entries = allow.map((entry) => entry.trim())
  const hosts = new Set(entries.flatMap((entry) => parseHost(entry) ?? []))
  const ranges = entries.map(parseRange).filter((range) => range !== null)
  return (host, address = '') =>
    hosts.has(withoutFinalDot(host)) ||
    (ipaddr.isValid(address) && ranges.some((range) => isInRange(ipaddr.process(address), range)))
}

export const isPublicAddress = (text: string): boolean => ipaddr.isValid(text) && isPublic(ipaddr.process(text))

export const isInRange = (address: Address, [base, bits]: Range): boolean =>
  base.kind() === address.kind() && address.match(base, bits)

export function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1')
}

function isPublic(address: Address): boolean {
  if (address instanceof ipaddr.IPv4) return address.range() === 'unicast'
  // A gateway forwards these two kinds to the IPv4 address inside them.
  if (address.match(NAT64)) return isPublic(new ipaddr.IPv4(address.toByteArray().slice(12)))
  if (address.range() === '6to4') return isPublic(new ipaddr.IPv4(address.toByteArray().slice(2, 6)))
  return address.range() === 'unicast' && address.match(GLOBAL_IPV6)
}

export function parseRange(entry: string): Range | null {
  const [, host = '', prefix] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(entry) ?? []
  const text = withoutBrackets(host)
  // isIP is the strict one: ipaddr.js also reads 10.1 and 010.0.0.1, as addresses that few would expect.
  if (!isIP(text) || !ipaddr.isValid(text)) return null
  const address = ipaddr.parse(text)
  const width = address.kind() === 'ipv4' ? 32 : 128
  const bits = Number(prefix ?? width)
  if (bits > width) return null
  const mapped = address instanceof ipaddr.IPv6 && address.isIPv4MappedAddress() && bits >= 96
  return mapped ? [address.toIPv4Address(), bits - 96] : [address, bits]
}

function parseHost(entry: string): string | null {
  if (!/^[\p{L}\p{M}\p{N}_.-]+$/u.test(entry)) return null
  const host = withoutFinalDot(domainToASCII(entry))
  return /^[\w-]+(\.[\w-]+)*$/.test(host) && !isIP(host) ? host : null
}

export function withoutFinalDot(host: string): string {
  return host.replace(/\.$/, '')
}
