# The sandbox's image. `gate image build` builds it from the sources inside the binary. No step uses the network.
ARG BASE_IMAGE=mcr.microsoft.com/dotnet/sdk:10.0.401
ARG NET9_IMAGE=mcr.microsoft.com/dotnet/sdk:9.0.203
ARG NET8_IMAGE=mcr.microsoft.com/dotnet/sdk:8.0.408
ARG NET7_IMAGE=mcr.microsoft.com/dotnet/sdk:7.0.410
ARG NET6_IMAGE=mcr.microsoft.com/dotnet/sdk:6.0.428
ARG GO_IMAGE=golang:1.26.8

FROM ${NET6_IMAGE} AS net6
FROM ${NET7_IMAGE} AS net7
FROM ${NET8_IMAGE} AS net8
FROM ${NET9_IMAGE} AS net9

FROM ${GO_IMAGE} AS init
WORKDIR /init
ENV CGO_ENABLED=0 GOFLAGS=-trimpath GOPROXY=off
COPY cmd cmd
COPY internal internal
RUN go mod init github.com/buildgate/buildgate && go build -ldflags=-s -o /gate-init ./cmd/gate-init

FROM ${BASE_IMAGE} AS sdk
# For `dotnet` run by hand in this image. A sandbox gets none of these, but an environment written out in full.
ENV DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_UI_LANGUAGE=en DOTNET_GENERATE_ASPNET_CERTIFICATE=false \
    DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK=1
COPY --from=net6 /usr/share/dotnet/packs /usr/share/dotnet/packs
COPY --from=net7 /usr/share/dotnet/packs /usr/share/dotnet/packs
COPY --from=net8 /usr/share/dotnet/packs /usr/share/dotnet/packs
COPY --from=net9 /usr/share/dotnet/packs /usr/share/dotnet/packs

FROM sdk AS tool
COPY images/dotnet-build /source
RUN mkdir /feed \
 && dotnet build /source/tool -c Release -o /opt/gate -p:RestoreSources=/feed -p:NuGetAudit=false --disable-build-servers \
 && dotnet /opt/gate/Gate.dll bake \
 && install -D /source/shell/sh /opt/gate/shell/sh \
 && chmod -R a+rX,go-w /opt/gate

FROM sdk
COPY --from=init /gate-init /usr/local/bin/gate-init
COPY --from=tool /opt/gate /opt/gate
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/gate-init"]
CMD []
