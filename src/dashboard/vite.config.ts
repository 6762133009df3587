import react from '@vitejs/plugin-react'
import { defineConfig } from 'vite'
import { zoneRules } from './zone-rules.ts'

export default defineConfig({
  root: import.meta.dirname,
  define: { ZONE_RULES: JSON.stringify(zoneRules()) },
  plugins: [react()],
  build: {
    outDir: '../../dist/dashboard',
    emptyOutDir: true,
    // The Content-Security-Policy allows no inlined fonts.
    assetsInlineLimit: 0,
    // React is most of the one bundle, and every view needs it.
    chunkSizeWarningLimit: 850,
    license: { fileName: 'licenses.md' },
  },
  server: { proxy: { '^/(graphql|sso)': { target: process.env.CRONFIRE_URL ?? 'http://127.0.0.1:4000', ws: true } } },
})
