# Given after compose.pbft.yaml, this leaves out the fifth node, for the paper's network of four.
# With the released PBFT engine, four nodes take no writes while any one is down.
x-absent: &absent {profiles: [absent]}

services:
  prepare: {command: validator-0 validator-1 validator-2 validator-3}
  validator-4: *absent
  engine-4: *absent
  settings-4: *absent
  identity-4: *absent
  processor-4: *absent
  rest-api-4: *absent
