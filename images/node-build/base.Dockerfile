# The official Node, with TypeScript, Node's types, what the name check uses (acorn, eslint-scope and globals), lodash, and
# three test runners. Babel's two parts let Jest read ES modules and TypeScript where a project brings no way to.
# `gate image build` makes this first, unless it is given a base. It is the one step that uses the network.
ARG OFFICIAL_IMAGE=node:26.10.0-slim
FROM ${OFFICIAL_IMAGE}
ARG PACKAGES="typescript@6.0.3 @types/node@26.6.12 acorn@8.19.2 eslint-scope@9.1.3 globals@17.15.1 lodash@4.18.1 @types/lodash@4.17.28 jest@30.5.2 @types/jest@30.0.0 @babel/preset-typescript@7.29.17 @babel/plugin-transform-modules-commonjs@7.29.17 vitest@5.1.2 mocha@12.0.3 @types/mocha@10.0.10"
RUN npm install --prefix /opt/packages --save-exact --ignore-scripts --no-audit --no-fund ${PACKAGES} && npm cache clean --force
