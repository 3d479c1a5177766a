# The sandbox of C and C++. `gate image build cpp` builds it from the sources inside the binary. No step uses the network.
ARG GCC_IMAGE=buildgate/gcc-base:latest
ARG GO_IMAGE=golang:1.26.8

FROM ${GO_IMAGE} AS init
WORKDIR /init
ENV CGO_ENABLED=0 GOFLAGS=-trimpath GOPROXY=off
COPY cmd cmd
COPY internal internal
RUN go mod init github.com/buildgate/buildgate && go build -ldflags=-s -o /gate-init ./cmd/gate-init

FROM ${GCC_IMAGE}
WORKDIR /opt/gate/include/bits
# Programs count on this header for assert, which it had up to GCC 14. GCC takes a precompiled one only with the settings that
# it was made with, so these are internal/toolchain/gcc's, and the last two are Judge0's and SandboxFusion's.
RUN header=$(echo '#include <bits/stdc++.h>' | g++ -xc++ -M - | grep -o '[^ ]*/bits/stdc++\.h') \
 && printf '#pragma GCC system_header\n#include <%s>\n#include <cassert>\n' "$header" >stdc++.h \
 && mkdir stdc++.h.gch \
 && for kind in gnu++20-O0 gnu++20-O2 gnu++17-O0 gnu++17-O2 gnu++14-O0 c++17-O0; do \
      g++ -xc++-header -std=${kind%-*} -w -pthread -fno-pie -g1 -${kind#*-} -o stdc++.h.gch/$kind stdc++.h || exit; \
    done \
 && chmod -R a+rX,go-w /opt/gate
WORKDIR /
# The official image has the headers of these libraries, so a program that uses one must also link. Those that a base lacks are left out.
RUN for name in atomic stdc++exp quadmath dl rt util ssl crypto crypt gmpxx gmp z bz2 lzma zstd sqlite3 curl expat xml2 yaml ffi \
      png jpeg ncurses readline event gmock gtest; do \
      if echo 'int main() {}' | g++ -xc++ - -l$name -o /dev/null 2>/dev/null; then echo "INPUT(AS_NEEDED(-l$name))"; fi; \
    done >/opt/gate/libraries.ld \
 && chmod a+r /opt/gate/libraries.ld
COPY images/gcc-build/crash.c images/gcc-build/call.hpp images/gcc-build/call.cpp /opt/gate/
RUN gcc -c -O2 -DADDR2LINE="\"$(command -v addr2line)\"" -o /opt/gate/crash.o /opt/gate/crash.c \
 && g++ -c -O2 -std=gnu++17 -o /opt/gate/call.o /opt/gate/call.cpp \
 && chmod a+r /opt/gate/*.o /opt/gate/call.hpp
COPY images/gcc-build/cmake /opt/gate/cmake
RUN chmod -R a+rX /opt/gate/cmake
COPY --from=init /gate-init /usr/local/bin/gate-init
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/gate-init"]
CMD []
