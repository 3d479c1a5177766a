# The official Rust, with the sources of the usual crates in /opt/packages.
# `gate image build` makes this first, unless it is given a base. It is the one step that uses the network.
ARG OFFICIAL_IMAGE=rust:1.96.0-slim
FROM ${OFFICIAL_IMAGE}
ARG PACKAGES="itertools@=0.10.3 rand@=0.8.5 regex@=1.7.1 serde@=1.0.152 serde_json@=1.0.87"
WORKDIR /tmp/stock
RUN cargo init --lib --vcs none && cargo add ${PACKAGES} --features serde/derive && cargo vendor --versioned-dirs /opt/packages
WORKDIR /
