# The official Node, with TypeScript, Node's types, and what the name check uses: acorn, eslint-scope and globals.
# `gate image build` makes this first, unless it is given a base. It is the one step that uses the network.
ARG OFFICIAL_IMAGE=node:26.10.0-slim
FROM ${OFFICIAL_IMAGE}
ARG PACKAGES="typescript@6.0.3 @types/node@26.6.12 acorn@8.19.2 eslint-scope@9.1.3 globals@17.15.1"
RUN npm install --prefix /opt/packages --save-exact --ignore-scripts --no-audit --no-fund ${PACKAGES} && npm cache clean --force
