#!/bin/bash
# Runs the PBFT engine, and ends it if a change of view never finishes. Docker then starts it
# afresh. The engine sends each vote once, so nodes that were down can come back asking for another
# view than the rest, and all wait for ever. A new engine starts from the view in the last block.
set -u
patience=45

exec 3< <(exec pbft-engine -v --connect tcp://validator:5050 2>&1)
engine=$! since=""
trap 'kill "$engine"' EXIT

while true; do
  if IFS= read -r -t 5 line <&3; then
    echo "$line"
    case $line in
      *"Starting change to view"*) since=$SECONDS ;;
      *"Updated to view"* | *"Got BlockCommit"*) since="" ;;
    esac
  elif (($? <= 128)); then # the end of its output, not a timeout
    exit 1
  fi
  if [[ $since ]] && ((SECONDS - since > patience)); then
    echo "No new view in $patience s. Restarting." >&2
    exit 1
  fi
done
