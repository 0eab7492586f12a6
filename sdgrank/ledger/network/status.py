"""What one node says of itself and of its network."""

from dataclasses import dataclass

from sdgrank.core.phrases import counted, printable
from sdgrank.ledger.network import policies
from sdgrank.ledger.stores.sawtooth import layout, rest, settings


@dataclass(frozen=True)
class NetworkStatus:
    url: str
    block: int
    block_id: str
    peers: list[str]
    validators: list[str]  # empty in dev mode
    writers: list[str] | None  # None if any key may submit
    family_version: str

    def describe(self) -> str:
        lines = [f"{self.url} is at block {self.block:,}, {self.block_id[:12]}."]
        if members := len(self.validators):
            lines.append(
                f"The released PBFT engine needs {settings.released_quorum(members)} of the "
                f"{members} members running.\nThis node has {counted(len(self.peers), 'peer')}."
            )
            lines += [f"  {peer}" for peer in self.peers]
        if self.writers is None:
            lines.append("Any key may submit.")
        else:
            lines.append(f"Beside the nodes' own, {counted(len(self.writers), 'key')} may submit.")
            lines += [f"  {key}" for key in self.writers]
        if self.family_version == layout.VERSION_1:
            lines.append("Lost races stay in its queues. `sdgrank network upgrade` mends that.")
        return printable("\n".join(lines))


def read_status(node: rest.Node) -> NetworkStatus:
    validators = settings.validators(node)
    permitted = policies.permitted(node, policies.WRITERS)
    return NetworkStatus(
        node.url,
        *node.newest_block(),
        peers=sorted(node.peers()),
        validators=validators,
        writers=[key for key in permitted if key not in validators] if permitted else None,
        family_version=settings.family_version(node),
    )
