# Added to compose.yaml for packages on demand. The worker then reaches the source, and writes to the feed.
services:
  worker:
    environment:
      GATE_UPSTREAM_URL: ${GATE_UPSTREAM_URL:-}
      GATE_UPSTREAM_PYPI_URL: ${GATE_UPSTREAM_PYPI_URL:-}
      GATE_UPSTREAM_NPM_URL: ${GATE_UPSTREAM_NPM_URL:-}
      GATE_UPSTREAM_GO_URL: ${GATE_UPSTREAM_GO_URL:-}
      GATE_UPSTREAM_MAVEN_URL: ${GATE_UPSTREAM_MAVEN_URL:-}
      GATE_UPSTREAM_CARGO_URL: ${GATE_UPSTREAM_CARGO_URL:-}
    volumes:
      - { type: bind, source: "${GATE_FEED_DIR:?}", target: "${GATE_FEED_DIR:?}", read_only: false }
    networks: [inside, outside]
