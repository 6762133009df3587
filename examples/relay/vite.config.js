import react from '@vitejs/plugin-react'
import relay from 'vite-plugin-relay'

export default {
  plugins: [react(), relay],
  // In the default directory, this and the Apollo example would overwrite each other's files while both run.
  cacheDir: '../../node_modules/.vite-relay',
  // The page and the API then have one origin, so the server needs no CRONFIRE_CORS_ORIGINS.
  server: { proxy: { '/graphql': { target: process.env.CRONFIRE_URL ?? 'http://127.0.0.1:4000', ws: true } } },
}
