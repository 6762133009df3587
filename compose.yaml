# PostgreSQL and two equal nodes, on ports 4000 and 4001. See docs/operations.md.
name: cronfire

x-node: &node
  build: .
  init: true
  restart: unless-stopped
  # Longer than the drain of 25 seconds. Docker's default of 10 would cut deliveries off.
  stop_grace_period: 35s
  depends_on:
    postgres:
      condition: service_healthy
  environment:
    CRONFIRE_DATABASE_URL: postgres://cronfire@postgres:5432/cronfire
    # Apart from the URL, where some characters would need escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a long random string}
    CRONFIRE_ADMIN_TOKEN: ${CRONFIRE_ADMIN_TOKEN:?set it to a long random string}
    CRONFIRE_WEBHOOK_ALLOW: ${CRONFIRE_WEBHOOK_ALLOW:-}
    CRONFIRE_HTTPS_PROXY: ${CRONFIRE_HTTPS_PROXY:-}
    CRONFIRE_HTTP_PROXY: ${CRONFIRE_HTTP_PROXY:-}
    CRONFIRE_NO_PROXY: ${CRONFIRE_NO_PROXY:-}

services:
  postgres:
    image: postgres:17-bookworm
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: cronfire
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a long random string}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that initialises the directory listens on its socket only.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, cronfire]
      interval: 2s
      retries: 30

  node-1:
    <<: *node
    ports: ["127.0.0.1:4000:4000"]

  node-2:
    <<: *node
    ports: ["127.0.0.1:4001:4000"]

volumes:
  postgres:
