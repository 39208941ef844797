# The operator's image. Node 24 decrypts RSA natively, which Node 20 does not.
FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY scripts scripts
COPY schemas schemas
COPY src src
RUN node scripts/bundle.mjs && npm ci --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-bookworm-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git openssh-client tini \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/fleetward
COPY package.json LICENSE ./
COPY --from=build /source/node_modules node_modules
COPY --from=build /source/dist dist
RUN ln -s /opt/fleetward/dist/fleetward.cjs /usr/local/bin/fleetward

# The image's `node` user, by number so that Kubernetes can tell it is not root. ssh needs it in /etc/passwd.
USER 1000:1000
WORKDIR /tmp
ENV NODE_ENV=production HOME=/tmp FLEETWARD_LISTEN=:8080
EXPOSE 8080
# tini reaps the ssh processes that a cancelled git leaves behind.
ENTRYPOINT ["tini", "--", "fleetward"]
CMD ["--help"]
