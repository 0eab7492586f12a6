# One organisation's node of a PBFT network. `sdgrank network found` or `join` prints the command
# that starts it. See docs/sawtooth.md.
name: sdgrank-node

services:
  validator-0:
    extends: {file: parts.yaml, service: validator}
    networks: {node: {aliases: [validator]}, peers: {}}
    ports: ["${SDGRANK_PEER_ADDRESS:-0.0.0.0}:${SDGRANK_PEER_PORT:-8800}:8800"]
    volumes:
      - ${SDGRANK_NODE:?Give --env-file with the node's compose.env}:/etc/sawtooth/keys:ro
      - chain:/var/lib/sawtooth
  engine-0:
    extends: {file: parts.yaml, service: engine}
    networks: [node]
  settings-0:
    extends: {file: parts.yaml, service: settings}
    networks: [node]
  identity-0:
    extends: {file: parts.yaml, service: identity}
    networks: [node]
  processor-0:
    extends: {file: parts.yaml, service: processor}
    networks: [node]
  rest-api-0:
    extends: {file: parts.yaml, service: rest-api}
    networks: {node: {aliases: [rest-api]}, default: {}}
    ports: ["127.0.0.1:${SDGRANK_REST_PORT:-8008}:8008"]

networks:
  node: {internal: true}
  peers:

volumes:
  chain:
