# The Go toolchain's sandbox. `gate image build go` builds it from the sources inside the binary. No step uses the network.
ARG GO_IMAGE=golang:1.26.8

FROM ${GO_IMAGE} AS init
WORKDIR /init
ENV CGO_ENABLED=0 GOFLAGS=-trimpath GOPROXY=off
COPY cmd cmd
COPY internal internal
RUN go mod init github.com/buildgate/buildgate && go build -ldflags=-s -o /gate-init ./cmd/gate-init

FROM ${GO_IMAGE}
# The standard library, compiled with the settings that internal/toolchain/golang gives the go command. Any other
# settings would miss this cache, and compile it again in every build.
RUN export CGO_ENABLED=0 GOCACHE=/opt/gate/cache GOPROXY=off GOTOOLCHAIN=local XDG_CONFIG_HOME=/opt/gate/config \
 && go telemetry off \
 && go build std \
 && go build -ldflags=-s -o /opt/gate/test2json cmd/test2json \
 && rm -f /opt/gate/cache/trim.txt \
 && chmod -R a+rX,go-w /opt/gate
COPY --from=init /gate-init /usr/local/bin/gate-init
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/gate-init"]
CMD []
