"""The settings and policies with which a network starts."""

import json

from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.network import policies
from sdgrank.ledger.stores.sawtooth import layout, settings, wire

# PBFT's own default is 1000, which would be most of a write's time.
PUBLISHING_MILLISECONDS = 100


def base_settings(validators: list[str]) -> dict[str, str]:
    """In dev mode, `validators` is empty."""
    # A batch of a family that nobody serves would hold up those behind it. A namespace is the
    # only state that its family may write.
    families = [
        *((layout.FAMILY, version, layout.NAMESPACE) for version in layout.VERSIONS),
        (settings.FAMILY, settings.VERSION, settings.NAMESPACE),
        *([(policies.FAMILY, policies.VERSION, policies.NAMESPACE)] if validators else []),
    ]
    listed = [{"family": name, "version": it, "namespaces": [at]} for name, it, at in families]
    values = {settings.FAMILIES: json.dumps(listed)}
    if validators:
        values[settings.MEMBERS] = json.dumps(validators)
        values[settings.OPERATORS] = ",".join(validators)
        values["sawtooth.consensus.pbft.block_publishing_delay"] = str(PUBLISHING_MILLISECONDS)
    return values


def voting_settings(validators: list[str]) -> dict[str, str]:
    """These are set last: after them, a change of any setting takes a majority of the nodes."""
    return {
        settings.VOTERS: ",".join(validators),
        settings.THRESHOLD: str(len(validators) // 2 + 1),
    }


def proposals(values: dict[str, str]) -> list[wire.Transaction]:
    return [settings.proposal(name, value) for name, value in values.items()]


def genesis_batch(founder: Key, validators: list[str]) -> bytes:
    """The file from which the founder's validator makes block 0."""
    name, version = ("pbft", "1.0") if validators else ("Devmode", "0.1")
    transactions = proposals(
        {
            settings.VOTERS: founder.public,
            "sawtooth.consensus.algorithm.name": name,
            "sawtooth.consensus.algorithm.version": version,
            **base_settings(validators),
        }
    )
    if validators:
        transactions += [
            *policies.close_network(validators, writers=[]),
            *proposals(voting_settings(validators)),
        ]
    # GenesisData and BatchList are the same on the wire.
    return wire.sign_batch(transactions, founder).body
