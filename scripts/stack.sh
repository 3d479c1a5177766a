#!/usr/bin/env bash
# Runs the service with compose. See docs/deployment.md.
#   stack.sh up             builds the images, makes the secrets once, starts the stack and waits until it is ready
#   stack.sh down [ARG...]  stops it; --volumes also deletes its builds
#   stack.sh compose ARG... runs any compose command on it, such as `logs -f worker`
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=scripts/lib/install.sh
. "$root/scripts/lib/install.sh"

# shellcheck source=/dev/null
[ ! -e "$state/env" ] || . "$state/env"

project=${GATE_STACK_NAME:-buildgate}
export GATE_STACK_TAG=$project GATE_STACK_DIR=${GATE_STACK_DIR:-$state/stack} GATE_PORT=${GATE_PORT:-8080}
export GATE_WORKSPACE_ROOT=${GATE_WORKSPACE_ROOT:-$GATE_STACK_DIR/workspaces}
export GATE_FEED_DIR=${GATE_FEED_DIR:-${XDG_DATA_HOME:-$HOME/.local/share}/buildgate/feed}
secrets=$GATE_STACK_DIR/secrets.env

compose() (
  set -a
  # shellcheck source=/dev/null
  . "$secrets"
  files=(-f "$root/deploy/compose.yaml")
  [ -z "$(env | sed -nE '/^GATE_UPSTREAM_([A-Z]+_)?URL=./p')" ] || files+=(-f "$root/deploy/upstream.yaml")
  if docker compose version >/dev/null 2>&1; then
    exec docker compose -p "$project" "${files[@]}" "$@"
  fi
  have docker-compose || die "compose is missing: install Docker's compose plugin, or run 'make setup'"
  exec docker-compose -p "$project" "${files[@]}" "$@"
)

random() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }

make_state() {
  mkdir -p "$GATE_STACK_DIR/config" "$GATE_WORKSPACE_ROOT"
  (umask 022 && mkdir -p "$GATE_FEED_DIR")
  chmod 700 "$GATE_STACK_DIR"
  [ -s "$secrets" ] || (umask 077 && printf 'GATE_TOKEN=gate_%s\nGATE_REDIS_PASSWORD=%s\n' "$(random)" "$(random)" >"$secrets")
  [ -e "$GATE_STACK_DIR/config/tokens.json" ] || echo '[]' >"$GATE_STACK_DIR/config/tokens.json"
  chmod -R a+rX "$GATE_STACK_DIR/config" # the API is another user, and the file holds only digests
  touch "$GATE_STACK_DIR/api.env" "$GATE_STACK_DIR/worker.env"
}

build_images() {
  local context=$GATE_STACK_DIR/images part log
  say "building the API's and the worker's images"
  mkdir -p "$context"
  (cd "$root" && CGO_ENABLED=0 GOOS=linux GOARCH=$(docker version --format '{{.Server.Arch}}') \
    go build -trimpath -o "$context/" ./cmd/gate-api ./cmd/gate-worker)
  chmod 755 "$context"/gate-*
  cp "$root/deploy/Dockerfile" "$context/"
  for part in api worker; do
    log=$(docker build --force-rm --target "$part" ${GATE_GO_IMAGE:+--build-arg "GO_IMAGE=$GATE_GO_IMAGE"} \
      -t "buildgate/$part:$GATE_STACK_TAG" "$context" 2>&1) || die "could not build the $part image: $log"
  done
}

# The socket as the engine's own host sees it. Docker Desktop and Colima keep the engine in a virtual machine.
find_socket() {
  local host=${DOCKER_HOST:-$(docker context inspect --format '{{.Endpoints.docker.Host}}')}
  if [ "$(uname -s)" = Linux ] && [[ $host == unix://* && $host != */.docker/desktop/* ]]; then
    echo "${host#unix://}"
  else
    echo /var/run/docker.sock
  fi
}

# A private engine publishes ports inside its own network namespace. Two relays and a Unix socket bring one out.
start_relay() {
  need_debian socat socat
  # In a subshell in the stack's folder, because a socket's path must be short.
  (
    cd "$GATE_STACK_DIR"
    setsid nsenter "--net=$GATE_ENGINE_NETNS" socat UNIX-LISTEN:api.sock,fork,unlink-early,backlog=512 \
      "TCP:127.0.0.1:$GATE_PORT,nodelay" </dev/null >relay.log 2>&1 &
    echo $! >relay-inside.pid
    setsid socat "TCP-LISTEN:$GATE_PORT,bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=512" \
      UNIX-CONNECT:api.sock </dev/null >>relay.log 2>&1 &
    echo $! >relay-outside.pid
  )
  sleep 0.5
  ! has_ended "$(cat "$GATE_STACK_DIR/relay-outside.pid")" ||
    die "port $GATE_PORT is taken; choose another with GATE_PORT: $(tail -n 1 "$GATE_STACK_DIR/relay.log")"
}

stop_relay() {
  stop_recorded "$GATE_STACK_DIR/relay-outside.pid" socat
  stop_recorded "$GATE_STACK_DIR/relay-inside.pid" socat
}

up() {
  docker version >/dev/null 2>&1 || die "no Docker engine answers: run 'make setup'"
  make_state
  build_images
  stop_relay
  [ -z "${GATE_ENGINE_NETNS:-}" ] || start_relay
  say "starting the stack, and waiting for the workers to warm up"
  if ! compose up --detach --wait --remove-orphans; then
    compose logs --tail 10 >&2
    die "the stack did not become ready; its last log lines are above"
  fi
  docker image prune --force --filter label=buildgate.service >/dev/null 2>&1 || true # the earlier builds of the two images
  local quoted try='bin/gate doctor'
  quoted=$(printf %q "$secrets")
  [[ ,${GATE_TOOLCHAINS:-dotnet}, != *,dotnet,* ]] || read -r try <<'END'
curl -s "$GATE_URL/v1/builds?wait=30" -H "Authorization: Bearer $GATE_TOKEN" -d '{"files": [{"path": "Cart.cs", "content": "class Cart { int total = \"0\"; }"}]}'
END
  cat <<END
The gate is up, with its dashboard at http://127.0.0.1:$GATE_PORT/. Try it:

  export GATE_URL=http://127.0.0.1:$GATE_PORT GATE_TOKEN=\$(sed -n 's/^GATE_TOKEN=//p' $quoted)
  $try
END
}

down() {
  stop_relay
  if [ -s "$secrets" ] && docker version >/dev/null 2>&1; then
    compose down --remove-orphans "$@"
  fi
}

export GATE_DOCKER_SOCKET=${GATE_DOCKER_SOCKET:-$(find_socket 2>/dev/null)}
case ${1:-} in
up | down | compose) "$@" ;;
*) die "usage: $0 up | down [--volumes] | compose ARG..." ;;
esac
