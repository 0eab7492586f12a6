#!/bin/bash
# Runs one of Sawtooth's own processors, and ends it after 15 s without its validator. Docker then
# starts it afresh. If a validator stops while it registers, it spins and never connects again.
"$@" &
child=$! seen=$SECONDS
trap 'kill "$child"' EXIT

while [[ -e /proc/$child ]] && ((SECONDS - seen < 15)); do
  # An established connection to port 4004, which the kernel lists in hex.
  grep -q ':0FA4 01 ' /proc/net/tcp && seen=$SECONDS
  sleep 2
done
