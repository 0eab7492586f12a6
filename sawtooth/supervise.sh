#!/bin/bash
# Runs a validator or an engine, and ends it once it loses another part of its node. Docker then
# starts it afresh. Left running, a validator waits for ever on a transaction whose processor
# died, and an engine can wait for ever on a validator that restarted.
set -uo pipefail

# Established connections on ports 4004 and 5050, which the kernel lists in hex.
connections() {
  awk '$4 == "01" && ($2 " " $3 " ") ~ /:(0FA4|13BA) / { print $2 "-" $3 }' /proc/net/tcp
}

has_lost_one() {
  local now
  now=$(connections)
  for known in $before; do
    # The list can skip a line while it changes, so it is read a second time.
    [[ $now == *$known* || $(connections) == *$known* ]] || return 0
  done
  before=$now
  return 1
}

# A validator that is asked to stop tells its peers, who then dial it again sooner.
stop() {
  kill "$child"
  timeout 5 tail --pid="$child" --sleep-interval=0.1 -f /dev/null
  exit
}

"$@" &
child=$! before=""
trap stop TERM INT
while [[ -e /proc/$child ]]; do
  if has_lost_one; then
    echo "Lost another part of this node. Restarting." >&2
    stop
  fi
  sleep 1
done
wait "$child"
