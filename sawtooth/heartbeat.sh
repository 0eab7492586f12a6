#!/bin/bash
# Follows the last block of statements with one that holds none. Under PBFT a block's votes are
# stored in the next, so without this a node that missed it would lag until somebody writes.
set -u
rest=(--url http://rest-api:8008)

# The newest block's id, and a second line if it holds a statement.
newest_block() {
  exec 3<>/dev/tcp/rest-api/8008 &&
    printf 'GET /blocks?limit=1 HTTP/1.0\r\nHost: rest-api\r\n\r\n' >&3 &&
    grep -oE '"head": "[0-9a-f]+"|"family_name": "sdgrank"' <&3 | sort -u
}

before="" followed=""
while sleep 10; do
  now=$(newest_block 2>/dev/null)
  if [[ $now == *sdgrank* && $now == "$before" && $now != "$followed" ]]; then
    followed=$now
    # In dev mode, and before an older network's upgrade, there are no policies to set.
    if sawtooth identity policy list "${rest[@]}" | grep -q '^validators'; then
      # A request that waits for its batch can deadlock the validator.
      sawtooth identity policy create "${rest[@]}" --wait 0 --key "$1" heartbeat "DENY_KEY *"
    fi
  fi
  before=$now
done
