#!/bin/bash
# Starts a validator from the node's folder, which `sdgrank network` fills.
set -euo pipefail

node=/etc/sawtooth/keys
data=/var/lib/sawtooth

# The same batch and key give the same block 0, so a founder that lost its chain joins its own.
if [[ -e $node/genesis.batch && ! -e $data/block-chain-id ]]; then
  cp "$node/genesis.batch" "$data/genesis.batch"
fi

# The name `validator` is known only on the node's own network.
read -r private _ < <(getent ahostsv4 validator)

exec sawtooth-validator -v --config-dir "$node" \
  --bind "component:tcp://$private:4004" \
  --bind "consensus:tcp://$private:5050" \
  --bind network:tcp://0.0.0.0:8800
