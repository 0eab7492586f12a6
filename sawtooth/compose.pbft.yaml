# Five Sawtooth 1.2 nodes under PBFT on one host, at http://localhost:8008 to 8012. The released
# engine needs five to go on writing with one node down. See docs/sawtooth.md.
name: sdgrank-pbft

x-parts:
  - &validator
    extends: {file: parts.yaml, service: validator}
    depends_on: {prepare: {condition: service_completed_successfully}}
  - &engine {extends: {file: parts.yaml, service: engine}}
  - &settings {extends: {file: parts.yaml, service: settings}}
  - &identity {extends: {file: parts.yaml, service: identity}}
  - &processor {extends: {file: parts.yaml, service: processor}}
  - &rest-api {extends: {file: parts.yaml, service: rest-api}}

services:
  prepare:
    extends: {file: parts.yaml, service: prepare}
    command: validator-0 validator-1 validator-2 validator-3 validator-4
    volumes:
      - keys-0:/nodes/validator-0
      - keys-1:/nodes/validator-1
      - keys-2:/nodes/validator-2
      - keys-3:/nodes/validator-3
      - keys-4:/nodes/validator-4
  operator:
    extends: {file: parts.yaml, service: operator}
    profiles: [tools]
    volumes: [keys-0:/node:ro]

  validator-0:
    <<: *validator
    networks: {node-0: {aliases: [validator]}, peers: {}}
    volumes: [keys-0:/etc/sawtooth/keys:ro, chain-0:/var/lib/sawtooth]
  engine-0: {<<: *engine, networks: [node-0]}
  settings-0: {<<: *settings, networks: [node-0]}
  identity-0: {<<: *identity, networks: [node-0]}
  processor-0: {<<: *processor, networks: [node-0]}
  rest-api-0:
    <<: *rest-api
    networks: {node-0: {aliases: [rest-api]}, default: {}}
    ports: ["127.0.0.1:8008:8008"]

  validator-1:
    <<: *validator
    networks: {node-1: {aliases: [validator]}, peers: {}}
    volumes: [keys-1:/etc/sawtooth/keys:ro, chain-1:/var/lib/sawtooth]
  engine-1: {<<: *engine, networks: [node-1]}
  settings-1: {<<: *settings, networks: [node-1]}
  identity-1: {<<: *identity, networks: [node-1]}
  processor-1: {<<: *processor, networks: [node-1]}
  rest-api-1:
    <<: *rest-api
    networks: {node-1: {aliases: [rest-api]}, default: {}}
    ports: ["127.0.0.1:8009:8008"]

  validator-2:
    <<: *validator
    networks: {node-2: {aliases: [validator]}, peers: {}}
    volumes: [keys-2:/etc/sawtooth/keys:ro, chain-2:/var/lib/sawtooth]
  engine-2: {<<: *engine, networks: [node-2]}
  settings-2: {<<: *settings, networks: [node-2]}
  identity-2: {<<: *identity, networks: [node-2]}
  processor-2: {<<: *processor, networks: [node-2]}
  rest-api-2:
    <<: *rest-api
    networks: {node-2: {aliases: [rest-api]}, default: {}}
    ports: ["127.0.0.1:8010:8008"]

  validator-3:
    <<: *validator
    networks: {node-3: {aliases: [validator]}, peers: {}}
    volumes: [keys-3:/etc/sawtooth/keys:ro, chain-3:/var/lib/sawtooth]
  engine-3: {<<: *engine, networks: [node-3]}
  settings-3: {<<: *settings, networks: [node-3]}
  identity-3: {<<: *identity, networks: [node-3]}
  processor-3: {<<: *processor, networks: [node-3]}
  rest-api-3:
    <<: *rest-api
    networks: {node-3: {aliases: [rest-api]}, default: {}}
    ports: ["127.0.0.1:8011:8008"]

  validator-4:
    <<: *validator
    networks: {node-4: {aliases: [validator]}, peers: {}}
    volumes: [keys-4:/etc/sawtooth/keys:ro, chain-4:/var/lib/sawtooth]
  engine-4: {<<: *engine, networks: [node-4]}
  settings-4: {<<: *settings, networks: [node-4]}
  identity-4: {<<: *identity, networks: [node-4]}
  processor-4: {<<: *processor, networks: [node-4]}
  rest-api-4:
    <<: *rest-api
    networks: {node-4: {aliases: [rest-api]}, default: {}}
    ports: ["127.0.0.1:8012:8008"]

networks:
  peers: {internal: true}
  node-0: {internal: true}
  node-1: {internal: true}
  node-2: {internal: true}
  node-3: {internal: true}
  node-4: {internal: true}

volumes:
  keys-0:
  chain-0:
  keys-1:
  chain-1:
  keys-2:
  chain-2:
  keys-3:
  chain-3:
  keys-4:
  chain-4:
