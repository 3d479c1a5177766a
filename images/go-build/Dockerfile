# The Go toolchain's sandbox. `gate image build go` builds it from the sources inside the binary. No step uses the network.
ARG GO_PACKAGES_IMAGE=buildgate/go-base:latest
ARG GO_IMAGE=golang:1.26.8

FROM ${GO_IMAGE} AS init
WORKDIR /init
ENV CGO_ENABLED=0 GOFLAGS=-trimpath GOPROXY=off
COPY cmd cmd
COPY internal internal
RUN go mod init github.com/buildgate/buildgate && go build -ldflags=-s -o /gate-init ./cmd/gate-init
COPY images/go-build/leftout leftout
RUN go build -ldflags=-s -o /leftout ./leftout

FROM ${GO_PACKAGES_IMAGE}
# The standard library and, if the base has it, testify, compiled with the settings that internal/toolchain/golang gives the go command. Any other
# settings would miss this cache, and compile it again in every build.
RUN export CGO_ENABLED=0 GOCACHE=/opt/gate/cache GOPROXY=off GOTOOLCHAIN=local XDG_CONFIG_HOME=/opt/gate/config \
 && go telemetry off \
 && go build std \
 && go build -ldflags=-s -o /opt/gate/test2json cmd/test2json \
 && if [ -d /opt/packages/cache/download/github.com/stretchr/testify ]; then \
      mkdir /tmp/stock && cd /tmp/stock && go mod init stock \
      && GOPROXY=file:///opt/packages/cache/download GOSUMDB=off GOMODCACHE=/tmp/modules GOFLAGS='-mod=mod -modcacherw' \
         go build github.com/stretchr/testify/assert github.com/stretchr/testify/require github.com/stretchr/testify/suite github.com/stretchr/testify/mock \
      && cd / && rm -r /tmp/stock /tmp/modules; fi \
 && rm -f /opt/gate/cache/trim.txt \
 && chmod -R a+rX,go-w /opt/gate
COPY --from=init /leftout /opt/gate/leftout
COPY --from=init /gate-init /usr/local/bin/gate-init
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/gate-init"]
CMD []
