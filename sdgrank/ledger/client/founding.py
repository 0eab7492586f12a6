"""Starting a ledger in a folder that has none."""

from sdgrank.core.errors import InputError
from sdgrank.ledger.client import keys, pin
from sdgrank.ledger.client.writer import Receipt, genesis
from sdgrank.ledger.stores.location import open_store
from sdgrank.ledger.stores.store import Progress
from sdgrank.ledger.stores.urls import is_url


def found(where: str, key: keys.Named | None, progress: Progress) -> Receipt:
    """Sign the first statement. The founder's key is made if it is missing."""
    if pin.FILE.exists():
        raise InputError(f"{pin.FILE} exists already: this folder has a ledger.")
    if not is_url(where):
        with open_store(where) as store:
            if store.statement(1):
                raise InputError(f"{where} exists already, and sdgrank will not overwrite it.")
    if not (file := keys.key_file(key)).exists():
        keys.write_key(file)
        progress(f"Made the key {file}. Keep it safe: it cannot be made again.")
    founder = keys.load_key(key)
    first = genesis(founder)
    with open_store(where, first.ledger, progress) as store:
        store.append(first.raw, founder)
    return Receipt(store.where, first.ledger, first)
