# Java's sandbox. `gate image build java` builds it from the sources inside the binary. No step uses the network.
ARG JAVA_IMAGE=buildgate/java-base:latest
ARG GO_IMAGE=golang:1.26.8

FROM ${GO_IMAGE} AS init
WORKDIR /init
ENV CGO_ENABLED=0 GOFLAGS=-trimpath GOPROXY=off
COPY cmd cmd
COPY internal internal
RUN go mod init github.com/buildgate/buildgate && go build -ldflags=-s -o /gate-init ./cmd/gate-init

FROM ${JAVA_IMAGE}
COPY images/java-build/tool /opt/gate/source
COPY images/java-build/Fetch.java /opt/gate/
# The archive holds the classes that the compiler loads, and the cache those that programs do, already parsed. A JVM uses
# each only with the class path that it was made with, which internal/toolchain/java must therefore repeat.
RUN cd /opt/gate \
 && ln -s "$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")" jdk \
 && javac -Xlint:all,-path -Werror -cp '/opt/packages/*' -d classes source/*.java \
 && jar cf gate.jar -C classes . \
 && rm -r source classes \
 && java -XX:+UseSerialGC -XX:ArchiveClassesAtExit=compiler.jsa -Xlog:disable -cp /opt/gate/gate.jar buildgate.tool.Server rehearse \
 && java -XX:+UseSerialGC -Xmx1g -XX:AOTCacheOutput=programs.aot -cp /opt/gate/gate.jar buildgate.tool.Rehearsal </dev/null >/dev/null \
 && chmod -R a+rX,go-w /opt/gate
COPY --from=init /gate-init /usr/local/bin/gate-init
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/gate-init"]
CMD []
