#!/bin/bash
# Runs the PBFT engine, and ends it if it is stuck. Docker then starts the node afresh.
#
# The engine sends each vote once, so nodes that were down can come back asking for another view
# than the rest, and all wait for ever. A new engine starts from the view in the last block.
# And a validator that catches up while others write can drop a block, and never check it again.
set -u
patience=45

exec 3< <(exec pbft-engine -v --connect tcp://validator:5050 2>&1)
engine=$!
trap 'kill "$engine"' EXIT

# Since when it has been changing view, and since when it has been behind with no progress.
changing="" behind="" newest=0
follow() {
  if [[ $1 == *"Starting change to view"* ]]; then
    changing=$SECONDS
  elif [[ $1 == *"Updated to view"* ]]; then
    changing=""
  elif [[ $1 =~ seq\ ([0-9]+).*Got\ BlockNew:\ ([0-9]+) ]]; then
    newest=${BASH_REMATCH[2]}
    ((newest > BASH_REMATCH[1] + 1)) && behind=${behind:-$SECONDS}
  elif [[ $1 =~ seq\ ([0-9]+).*Got\ BlockCommit ]]; then
    changing="" behind=""
    ((newest > BASH_REMATCH[1] + 1)) && behind=$SECONDS
  fi
}

while true; do
  if IFS= read -r -t 5 line <&3; then
    echo "$line"
    follow "$line"
  elif (($? <= 128)); then # the end of its output, not a timeout
    exit 1
  fi
  for since in $changing $behind; do
    if ((SECONDS - since > patience)); then
      echo "No progress in $patience s. Restarting." >&2
      exit 1
    fi
  done
done
