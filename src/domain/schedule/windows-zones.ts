import { createRequire } from 'node:module'

/** The IANA zone that Unicode's CLDR gives for a Windows name such as `W. EUROPE STANDARD TIME`. */
export function ianaNameOf(upperName: string): string | undefined {
  // Loaded here, as only a refusal needs it.
  const { WINDOWS_TO_IANA_MAP }: typeof import('windows-iana') = createRequire(import.meta.url)('windows-iana')
  const mainZones = WINDOWS_TO_IANA_MAP.filter(({ territory }) => territory === '001')
  return mainZones.find(({ windowsName }) => windowsName.toUpperCase() === upperName)?.iana[0]
}
