# One Sawtooth 1.2 node in dev mode, on http://localhost:8008. See docs/sawtooth.md.
name: sdgrank-dev

services:
  prepare:
    extends: {file: parts.yaml, service: prepare}
    command: validator-0
    volumes: [keys-0:/nodes/validator-0]
  operator:
    extends: {file: parts.yaml, service: operator}
    profiles: [tools]
    volumes: [keys-0:/node:ro]

  validator-0:
    extends: {file: parts.yaml, service: validator}
    depends_on: {prepare: {condition: service_completed_successfully}}
    networks: {default: {aliases: [validator]}}
    volumes: [keys-0:/etc/sawtooth/keys:ro, chain-0:/var/lib/sawtooth]
  engine-0:
    extends: {file: parts.yaml, service: engine}
    image: hyperledger/sawtooth-devmode-engine-rust:chime
    command: bash /supervise.sh devmode-engine-rust -C tcp://validator:5050
  settings-0:
    extends: {file: parts.yaml, service: settings}
  processor-0:
    extends: {file: parts.yaml, service: processor}
  rest-api-0:
    extends: {file: parts.yaml, service: rest-api}
    networks: {default: {aliases: [rest-api]}}
    ports: ["127.0.0.1:8008:8008"]

volumes:
  keys-0:
  chain-0:
