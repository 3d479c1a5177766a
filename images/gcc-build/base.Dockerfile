# The official GCC, with Boost's headers, GoogleTest, CMake and Make from conda-forge, whose versions can be pinned.
# `gate image build` makes this first, unless it is given a base. It is the one step that uses the network.
ARG OFFICIAL_IMAGE=gcc:16.2.0
ARG MICROMAMBA_IMAGE=mambaorg/micromamba:2.3.2

FROM ${MICROMAMBA_IMAGE} AS packages
ARG PACKAGES="cmake=4.4.4 gtest=1.18.0 libboost-headers=1.91.0 make=4.4.1"
USER root
RUN micromamba create -q -y -p /opt/conda-packages --override-channels -c conda-forge ${PACKAGES} \
 && cd /opt/conda-packages \
 && mkdir -p /out/opt/tools /out/usr/local \
 && cp -a --parents bin/cmake bin/ctest bin/make lib/*.so* share/cmake-* /out/opt/tools \
 && cp -a --parents include/boost include/gtest include/gmock lib/libgtest* lib/libgmock* lib/cmake/GTest /out/usr/local

FROM ${OFFICIAL_IMAGE}
COPY --from=packages /out /
RUN ln -s /opt/tools/bin/* /usr/local/bin/ && ldconfig
