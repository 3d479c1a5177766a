# Rust's sandbox. `gate image build rust` builds it from the sources inside the binary. No step uses the network.
ARG RUST_IMAGE=buildgate/rust-base:latest
ARG GO_IMAGE=golang:1.26.8

FROM ${GO_IMAGE} AS init
WORKDIR /init
ENV CGO_ENABLED=0 GOFLAGS=-trimpath GOPROXY=off
COPY cmd cmd
COPY internal internal
RUN go mod init github.com/buildgate/buildgate && go build -ldflags=-s -o /gate-init ./cmd/gate-init

FROM ${RUST_IMAGE}
# The official image's rustc is rustup's proxy, which needs variables and a home. These links lead to the compiler itself.
RUN mkdir -p /opt/gate \
 && for tool in rustc rustdoc cargo; do ln -s "$(rustc --print sysroot)/bin/$tool" /opt/gate/; done \
 && ln -s "$(rustc --print target-libdir)" /opt/gate/lib
COPY images/rust-build/config.toml images/rust-build/stock.sh /opt/gate/
RUN sh /opt/gate/stock.sh
COPY images/rust-build/harness.rs images/rust-build/doctests /opt/gate/
RUN rustc --edition=2024 --crate-type=lib --crate-name=gate_harness -Dwarnings -Copt-level=2 --out-dir=/opt/gate /opt/gate/harness.rs \
 && chmod a+rx /opt/gate/doctests /opt/gate/*.rlib /opt/gate/config.toml
# Some tests start Cargo themselves, and the official image has it on a PATH that a sandbox does not get.
RUN for tool in rustc rustdoc cargo; do [ -e /usr/local/bin/$tool ] || ln -s /opt/gate/$tool /usr/local/bin/; done
COPY --from=init /gate-init /usr/local/bin/gate-init
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/gate-init"]
CMD []
