# The official Python, with the test runner, the type checker, the name checker, and the packages that most programs take for granted.
# `gate image build` makes this first, unless it is given a base. It is the one step that uses the network.
ARG OFFICIAL_IMAGE=python:3.14.8-slim
FROM ${OFFICIAL_IMAGE}
ARG PACKAGES="pytest==9.1.1 mypy==1.20.0 pyflakes==3.4.0 numpy==2.5.5 scipy==1.18.1 pandas==3.0.6 sympy==1.14.0 sortedcontainers==2.4.0"
RUN python3 -m pip install --no-cache-dir --only-binary :all: ${PACKAGES}
