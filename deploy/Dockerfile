# The API and the worker: one static binary each, which scripts/stack.sh builds and puts beside this file.
ARG GO_IMAGE=golang:1.26.8
FROM ${GO_IMAGE} AS certificates

FROM scratch AS service
LABEL buildgate.service=""
COPY --from=certificates /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
ENV GATE_METRICS_LISTEN=:9090

FROM service AS api
COPY gate-api /
USER 65532:65532
ENV GATE_LISTEN=:8080
HEALTHCHECK --interval=2s --timeout=5s --retries=5 --start-period=60s CMD ["/gate-api", "health"]
ENTRYPOINT ["/gate-api"]

# The worker stays root: it holds the engine's socket, so another user would be no boundary.
FROM service AS worker
COPY gate-worker /
HEALTHCHECK --interval=2s --timeout=5s --retries=5 --start-period=300s CMD ["/gate-worker", "health"]
ENTRYPOINT ["/gate-worker"]
