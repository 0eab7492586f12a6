# The services of one node, which the other files extend. They talk over a network of the node's
# own, because whoever reaches ports 4004 and 5050 can act as a processor or an engine.
x-service: &service
  platform: linux/amd64
  init: true
  restart: unless-stopped
  logging: {driver: local}
x-sdgrank: &sdgrank
  <<: *service
  image: sdgrank-processor
  pull_policy: never
  build: {context: .., dockerfile: sawtooth/Dockerfile}
  read_only: true

services:
  validator:
    <<: *service
    image: hyperledger/sawtooth-validator:chime
    command: bash /supervise.sh bash /validator.sh
    volumes:
      - ./supervise.sh:/supervise.sh:ro
      - ./validator.sh:/validator.sh:ro
      - ./heartbeat.sh:/heartbeat.sh:ro
      - ./log_config.toml:/etc/sawtooth/log_config.toml:ro
  engine:
    <<: *service
    image: ${SDGRANK_PBFT_IMAGE:-hyperledger/sawtooth-pbft-engine:chime}
    command: bash /supervise.sh bash /engine.sh
    volumes:
      - ./engine.sh:/engine.sh:ro
      - ./supervise.sh:/supervise.sh:ro
  settings:
    <<: *service
    image: hyperledger/sawtooth-settings-tp:chime
    command: bash /reconnect.sh settings-tp --connect tcp://validator:4004
    volumes:
      - ./reconnect.sh:/reconnect.sh:ro
  identity:
    <<: *service
    image: hyperledger/sawtooth-identity-tp:chime
    command: bash /reconnect.sh identity-tp --connect tcp://validator:4004
    volumes:
      - ./reconnect.sh:/reconnect.sh:ro
  processor:
    <<: *sdgrank
    command: --connect tcp://validator:4004
  rest-api:
    <<: *service
    image: hyperledger/sawtooth-rest-api:chime
    command: sawtooth-rest-api --connect tcp://validator:4004 --bind 0.0.0.0:8008
    volumes:
      - ./log_config.toml:/etc/sawtooth/log_config.toml:ro

  # These two are for nodes whose keys lie in volumes, where only root can read them.
  prepare:
    <<: *sdgrank
    user: root
    restart: "no"
    network_mode: none
    working_dir: /nodes
    entrypoint: [sdgrank, network, prepare]
  operator:
    <<: *sdgrank
    user: root
    restart: "no"
    entrypoint: [sdgrank, network]
    environment: {SDGRANK_NODE: /node, SDGRANK_LEDGER: "http://rest-api-0:8008"}
