import type { Settings } from '../config.ts'

export const isListedOrigin = ({ corsOrigins }: Settings, origin: string | null): boolean =>
  corsOrigins.some((listed) => listed === '*' || listed === origin)
