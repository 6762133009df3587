# Not Alpine: the lock on the data directory is a native module, built for glibc.
FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/prisma prisma
RUN ln -s /app/dist/cli/main.js /usr/local/bin/cronfire && install -d -o node -g node -m 700 /data

ENV NODE_ENV=production CRONFIRE_HOST=0.0.0.0 CRONFIRE_PORT=4000 CRONFIRE_DATA_DIR=/data
USER node
VOLUME /data
EXPOSE 4000
HEALTHCHECK --start-period=60s CMD ["node", "-e", "fetch(`http://127.0.0.1:${Number(process.env.CRONFIRE_PORT) || 4000}/readyz`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["cronfire"]
CMD ["serve"]
