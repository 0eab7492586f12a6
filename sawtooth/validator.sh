#!/bin/bash
# Starts a validator from the node's folder, which `sdgrank network` fills.
set -euo pipefail

node=/etc/sawtooth/keys
data=/var/lib/sawtooth

# The name `validator` is known only on the node's own network.
read -r private _ < <(getent ahostsv4 validator)

# The same batch and key give the same block 0, so a founder that lost its chain joins its own.
if [[ -e $node/genesis.batch && ! -e $data/block-chain-id ]]; then
  cp "$node/genesis.batch" "$data/genesis.batch"
  # An engine that connects just after block 0 is made is never activated. So that block gets a
  # run of its own, closed to the engine and the peers. Docker starts the next.
  sawtooth-validator -v --endpoint tcp://127.0.0.1:8800 --bind "component:tcp://$private:4004" &
  while [[ -e $data/genesis.batch && -e /proc/$! ]]; do sleep 0.1; done
  exit
fi

bash /heartbeat.sh "$node/validator.priv" &

# A processor that came and went too fast for supervise.sh would still be sent transactions.
watch_log() {
  local line
  while IFS= read -r line; do
    echo "$line" >&2
    if [[ $line == *"did not respond to the Ping"* ]]; then kill -KILL $$; fi
  done
}

rm -f "$data/genesis.batch"
# Pruning is off: after 100 blocks that change nothing, it would delete the present state.
exec sawtooth-validator -v --config-dir "$node" --state-pruning-block-depth 1000000000 \
  --bind "component:tcp://$private:4004" \
  --bind "consensus:tcp://$private:5050" \
  --bind network:tcp://0.0.0.0:8800 \
  2> >(watch_log)
