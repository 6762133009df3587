import react from '@vitejs/plugin-react'

export default {
  plugins: [react()],
  // The page and the API then have one origin, so the server needs no CRONFIRE_CORS_ORIGINS.
  server: { proxy: { '/graphql': { target: process.env.CRONFIRE_URL ?? 'http://127.0.0.1:4000', ws: true } } },
}
