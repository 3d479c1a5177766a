# The official JDK, with JUnit, AssertJ, Mockito, and javatuples, which the MultiPL-E benchmark's programs import. Maven's
# libraries are for `gate packages add`.
# `gate image build` makes this first, unless it is given a base. It is the one step that uses the network.
ARG OFFICIAL_IMAGE=eclipse-temurin:25.0.2_10-jdk
ARG MAVEN_IMAGE=maven:3.9.16-eclipse-temurin-21

FROM ${MAVEN_IMAGE} AS packages
ARG PACKAGES="org.junit.platform:junit-platform-console-standalone:1.9.2 org.javatuples:javatuples:1.2 org.assertj:assertj-core:3.14.0 org.mockito:mockito-core:2.23.0 net.bytebuddy:byte-buddy:1.12.21 net.bytebuddy:byte-buddy-agent:1.12.21 org.objenesis:objenesis:3.3"
RUN for package in ${PACKAGES}; do mvn -B -q dependency:copy -Dartifact="$package" -DoutputDirectory=/opt/packages || exit; done

FROM ${OFFICIAL_IMAGE}
COPY --from=packages /opt/packages /opt/packages
COPY --from=packages /usr/share/maven/lib /opt/maven/lib
