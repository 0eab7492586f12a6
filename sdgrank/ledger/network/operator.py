"""What a node's operator does to a running network."""

from collections.abc import Callable, Collection, Iterator

from sdgrank.core.errors import InputError, UnfinishedError
from sdgrank.core.phrases import quoted
from sdgrank.ledger.contract.signing import Key, short
from sdgrank.ledger.contract.state import MEMBER, State
from sdgrank.ledger.network import genesis, policies
from sdgrank.ledger.stores.sawtooth import layout, rest, settings, wire
from sdgrank.ledger.stores.sawtooth.commit import commit
from sdgrank.ledger.stores.sawtooth.store import SawtoothStore, ledger_ids
from sdgrank.ledger.stores.store import Progress


class Operator:
    """Every change is checked before it is sent, since a refused one would stay in the queues."""

    def __init__(self, node: rest.Node, key: Key, progress: Progress) -> None:
        self._node = node
        self._key = key
        self._progress = progress

    def admit(self, keys: Collection[str]) -> bool:
        """Whether anything changed."""
        writers = self._writers()
        return self._set_writers(writers, [*writers, *keys])

    def dismiss(self, keys: Collection[str]) -> bool:
        writers = self._writers()
        for key in set(keys) & set(settings.validators(self._node)):
            raise InputError(f"The key {short(key)} is a node's. Without it, it could not vote.")
        return self._set_writers(writers, [key for key in writers if key not in keys])

    def upgrade(self, url: str, added: Collection[str]) -> bool:
        """Give an older network the settings and policies of a new one, and any added members."""
        self._refuse_shared_network()
        validators = settings.validators(self._node)
        if not validators:
            return self._set(genesis.base_settings(validators))
        validators = list(dict.fromkeys([*validators, *added]))
        is_changed = self._set(genesis.base_settings(validators))
        if policies.permitted(self._node, policies.VALIDATORS) != validators:
            self._require(settings.OPERATORS)
            writers = policies.permitted(self._node, policies.WRITERS) or self._role_holders(url)
            self._commit(policies.close_network(validators, writers))
            is_changed = True
        return self._set(genesis.voting_settings(validators)) or is_changed

    def _refuse_shared_network(self) -> None:
        families = {family for family, _ in settings.families(self._node)}
        if not families or families - {layout.FAMILY, settings.FAMILY, policies.FAMILY}:
            raise InputError(
                f"{self._node.url} may serve other applications, which this would shut out. "
                f"Add {layout.FAMILY} {layout.VERSION_2} to {settings.FAMILIES} with `sawset`."
            )

    def _writers(self) -> list[str]:
        if not (writers := policies.permitted(self._node, policies.WRITERS)):
            fix = " `sdgrank network upgrade` makes one." * bool(settings.validators(self._node))
            raise InputError(f"{self._node.url} has no list of writers: any key may submit.{fix}")
        self._require(settings.OPERATORS)
        return writers

    def _set_writers(self, old: list[str], new: list[str]) -> bool:
        if set(old) == set(new):
            return False
        self._commit([policies.set_policy(policies.WRITERS, new)], self._heartbeat)
        # A policy is replaced whole, so of two changes at one moment only the later one stands.
        if set(policies.permitted(self._node, policies.WRITERS)) != set(new):
            raise UnfinishedError("Another operator changed the writers meanwhile. Try again.")
        return True

    def _set(self, wanted: dict[str, str]) -> bool:
        values = {
            name: value
            for name, value in wanted.items()
            # A list may have been written with other spaces.
            if "".join(settings.read(self._node, name).split()) != "".join(value.split())
        }
        if not values:
            return False
        self._require(settings.VOTERS)
        if settings.read(self._node, settings.THRESHOLD) not in ("", "1"):
            lines = "".join(f"\n  {name}={value}" for name, value in values.items())
            raise InputError(
                f"On this network a setting takes a vote. Pass these with `sawset proposal`, "
                f"then run this again:{lines}"
            )
        self._commit(genesis.proposals(values))
        return True

    def _require(self, setting: str) -> None:
        if self._key.public not in settings.read(self._node, setting).split(","):
            raise InputError(
                f"This node's key, {short(self._key.public)}, is not in {setting} at "
                f"{self._node.url}. Are --node and --url of the same network?"
            )

    def _role_holders(self, url: str) -> Iterator[str]:
        for ledger in ledger_ids(self._node):
            with SawtoothStore(url, ledger, self._progress) as store:
                values = store.state()
            keys = (name.removeprefix(MEMBER) for name in values if name.startswith(MEMBER))
            yield from (key for key in keys if State(values.get).member(key).roles)

    def _heartbeat(self) -> wire.Batch:
        policy = policies.set_policy(policies.HEARTBEAT, [self._key.public])
        return wire.sign_batch([policy], self._key)

    def _commit(
        self, transactions: list[wire.Transaction], nudge: Callable[[], wire.Batch] | None = None
    ) -> None:
        batch = wire.sign_batch(transactions, self._key)
        outcome = commit(self._node, batch, self._progress, nudge=nudge)
        if outcome.name != "COMMITTED":
            said = quoted(outcome.message, 300)
            raise UnfinishedError(f"{self._node.url} turned the change down: {said}")
