# The official Go, with testify. `gate image build` makes this first, unless it is given a base. It is the one step that uses the network.
ARG OFFICIAL_IMAGE=golang:1.26.8
FROM ${OFFICIAL_IMAGE}
ARG PACKAGES="github.com/stretchr/testify@v1.12.1 github.com/stretchr/objx@v0.5.3 go.yaml.in/yaml/v3@v3.0.5"
RUN cd /tmp && go mod init stock && GOMODCACHE=/opt/packages go get ${PACKAGES} && GOMODCACHE=/opt/packages go mod download all
