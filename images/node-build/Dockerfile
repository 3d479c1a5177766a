# The sandbox of TypeScript and JavaScript. `gate image build typescript` builds it from the sources inside the binary. No step uses the network.
ARG NODE_IMAGE=buildgate/node-base:latest
ARG GO_IMAGE=golang:1.26.8

FROM ${GO_IMAGE} AS init
WORKDIR /init
ENV CGO_ENABLED=0 GOFLAGS=-trimpath GOPROXY=off
COPY cmd cmd
COPY internal internal
RUN go mod init github.com/buildgate/buildgate && go build -ldflags=-s -o /gate-init ./cmd/gate-init

FROM ${NODE_IMAGE}
COPY images/node-build/tool /opt/gate
# The snapshot is of a Node that has started and run nothing. Not every build of Node has one of its own.
RUN ln -s /opt/packages/node_modules /opt/gate/node_modules \
 && node /opt/gate/stock.cjs \
 && node -e 'require("typescript"); require("@types/node/package.json")' \
 && : >/tmp/empty.js && node --snapshot-blob /opt/gate/start.blob --build-snapshot /tmp/empty.js && rm /tmp/empty.js \
 && chmod -R a+rX,go-w /opt/gate /node_modules
COPY --from=init /gate-init /usr/local/bin/gate-init
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/gate-init"]
CMD []
