# The official Python, with the test runner, the type checker and the name checker.
# `gate image build` makes this first, unless it is given a base. It is the one step that uses the network.
ARG OFFICIAL_IMAGE=python:3.14.8-slim
FROM ${OFFICIAL_IMAGE}
ARG PACKAGES="pytest==9.1.1 mypy==1.20.0 pyflakes==3.4.0"
RUN python3 -m pip install --no-cache-dir --only-binary :all: ${PACKAGES}
