# The whole service on one machine. `make up` builds the two images, makes the secrets and starts this.
# docs/deployment.md lists the variables.

x-service: &service
  # Without both of these, Docker takes the SIGHUP that reloads the tokens for a stop, and no longer restarts the API.
  restart: always
  stop_signal: SIGTERM
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: { max-size: 20m, max-file: "3" }

x-gate: &gate
  <<: *service
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  depends_on:
    redis: { condition: service_healthy }

services:
  redis:
    <<: *service
    image: ${GATE_REDIS_IMAGE:-redis:7.4.6}
    command:
      - redis-server
      - --dir
      - /data
      - --requirepass
      - ${GATE_REDIS_PASSWORD:?run make up, which makes the secrets}
      - --appendonly
      - "yes"
      - --appendfsync # with everysec, a crash could lose builds that were accepted
      - always
      - --save
      - ""
      - --maxmemory
      - ${GATE_REDIS_MAXMEMORY:-4gb}
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${GATE_REDIS_PASSWORD:?}
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 2s
      timeout: 3s
      retries: 5
      start_period: 120s
    volumes: ["redis:/data"]
    networks: [inside]

  api:
    <<: *gate
    image: buildgate/api:${GATE_STACK_TAG:-latest}
    env_file: ["${GATE_STACK_DIR:?}/api.env"]
    environment:
      GATE_REDIS_URL: redis://:${GATE_REDIS_PASSWORD:?}@redis:6379
      GATE_TOKEN: ${GATE_TOKEN:?run make up, which makes the secrets}
      GATE_TOKENS_FILE: /etc/buildgate/tokens.json
    # A folder, since an editor that replaces the file would break a mount of the file itself.
    volumes: ["${GATE_STACK_DIR:?}/config:/etc/buildgate:ro"]
    ports: ["127.0.0.1:${GATE_PORT:-8080}:8080"]
    networks: [inside, outside]

  worker:
    <<: *gate
    image: buildgate/worker:${GATE_STACK_TAG:-latest}
    scale: ${GATE_WORKERS:-1}
    cap_add: [DAC_OVERRIDE] # the workspace root and the socket can belong to the operator
    stop_grace_period: 40s # its own grace, and then its clean-up
    env_file: ["${GATE_STACK_DIR:?}/worker.env"]
    environment:
      GATE_REDIS_URL: redis://:${GATE_REDIS_PASSWORD:?}@redis:6379
      DOCKER_HOST: unix:///run/docker.sock
      GATE_IMAGE: ${GATE_IMAGE:-buildgate/dotnet-build:latest}
      GATE_TOOLCHAINS: ${GATE_TOOLCHAINS:-dotnet}
      GATE_CONCURRENCY: ${GATE_CONCURRENCY:-2}
      GATE_WORKSPACE_ROOT: ${GATE_WORKSPACE_ROOT:?}
      GATE_FEED_DIR: ${GATE_FEED_DIR:?}
    # The engine resolves a sandbox's mounts on its own host, so these two have the same path inside and out.
    volumes:
      - { type: bind, source: "${GATE_WORKSPACE_ROOT:?}", target: "${GATE_WORKSPACE_ROOT:?}" }
      - { type: bind, source: "${GATE_FEED_DIR:?}", target: "${GATE_FEED_DIR:?}", read_only: true }
      - { type: bind, source: "${GATE_DOCKER_SOCKET:-/var/run/docker.sock}", target: /run/docker.sock }
    tmpfs: [/tmp]
    networks: [inside]

networks:
  inside: { internal: true }
  outside: {} # for the published port, and for webhooks

volumes:
  redis: {}
