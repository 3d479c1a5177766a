# Python's sandbox. `gate image build python` builds it from the sources inside the binary. No step uses the network.
ARG PYTHON_IMAGE=buildgate/python-base:latest
ARG GO_IMAGE=golang:1.26.8

FROM ${GO_IMAGE} AS init
WORKDIR /init
ENV CGO_ENABLED=0 GOFLAGS=-trimpath GOPROXY=off
COPY cmd cmd
COPY internal internal
RUN go mod init github.com/buildgate/buildgate && go build -ldflags=-s -o /gate-init ./cmd/gate-init

FROM ${PYTHON_IMAGE}
# The root is read-only in a sandbox, so what is not compiled now would be compiled at every start. Some of the standard
# library's files are wrong on purpose, which is why compileall's own verdict is not asked for.
RUN python3 -c 'import compileall, re, sysconfig; compileall.compile_dir(sysconfig.get_path("stdlib"), quiet=2, workers=0, rx=re.compile("/tests/"))'
# With no limit, the traceback of a full stack takes many seconds to print.
RUN echo 'import sys; sys.tracebacklimit = 2000' >"$(python3 -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/gate.pth"
RUN [ -e /usr/local/bin/pytest ] || { printf '#!/bin/sh\nexec python3 -m pytest "$@"\n' >/usr/local/bin/pytest && chmod 755 /usr/local/bin/pytest; }
COPY images/python-build/tool /opt/gate
RUN python3 -m compileall -q /opt/gate \
 && python3 -m compileall -q -b /opt/gate/harness \
 && python3 -c 'import pyflakes, pytest' \
 && python3 /opt/gate/typecheck.py \
 && python3 /opt/gate/forker_imports.py \
 && chmod -R a+rX,go-w /opt/gate
COPY --from=init /gate-init /usr/local/bin/gate-init
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/gate-init"]
CMD []
