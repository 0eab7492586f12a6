from pathlib import Path
from typing import Annotated, Literal

import typer

from sdgrank.cli import ledger_options, ledger_reading, options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.ledger_options import conclude, opened, writing
from sdgrank.cli.output import Output, tell, warn
from sdgrank.core.errors import InputError

_Role = Annotated[
    Literal["admin", "manager", "scientist", "auditor"], argument("ROLE", case_sensitive=False)
]

app = App()


@app.callback(
    epilog=examples(
        "sdgrank ledger init",
        "sdgrank ledger grant auditor privacy-office.pub",
        "sdgrank ledger log",
        "sdgrank ledger show rankings",
    ),
)
def ledger() -> None:
    """Found a ledger, grant its roles, read it or move it."""


app.add_typer(ledger_reading.app)


@app.command(
    epilog=examples("sdgrank ledger init", "sdgrank ledger init --ledger http://host:8008")
)
@options.output("text", "json")
def init(
    output: Output, key: ledger_options.Key = None, where: ledger_options.Where = None
) -> None:
    """Found a ledger, and write ledger.pin to commit.

    The founder is admin, manager and scientist. The key is made if it is missing.
    """
    from sdgrank.ledger.audit.pins import gather
    from sdgrank.ledger.client import keys, pin
    from sdgrank.ledger.client.writer import Receipt, genesis
    from sdgrank.ledger.stores.location import DEFAULT, is_url, open_store

    where = where or DEFAULT
    if pin.FILE.exists():
        raise InputError(f"{pin.FILE} exists already: this folder has a ledger.")
    if not is_url(where):
        with open_store(where) as store:
            if store.statement(1):
                raise InputError(f"{where} exists already, and sdgrank will not overwrite it.")
    if not (file := keys.key_file(key)).exists():
        keys.write_key(file)
        tell(f"Made the key {file}. Keep it safe: it cannot be made again.")
    founder = keys.load_key(key)
    first = genesis(founder)
    with open_store(where, first.ledger, tell) as store:
        store.append(first.raw, founder)
    details = [
        f"The founder, {founder.name}, is admin, manager and scientist.",
        f"Commit {pin.FILE} after each change. Next: `sdgrank record spec`.",
    ]
    conclude(Receipt(store.where, first.ledger, first), output, details)
    if gather().past:
        warn(f"Git holds an earlier {pin.FILE} here, so audits will find this ledger swapped.")


@app.command(
    epilog=examples(
        "sdgrank ledger grant scientist data-team",
        'sdgrank ledger grant auditor privacy-office.pub --name "Privacy office"',
    )
)
@options.output("text", "json")
def grant(
    output: Output,
    role: _Role,
    holder: Annotated[str, argument("KEY")],
    name: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT", help="What reports call the holder. [default: the key file's name]"
        ),
    ] = None,
    key: ledger_options.Key = None,
    where: ledger_options.Where = None,
) -> None:
    """Give a role to a key, as an admin.

    ROLE is admin, manager, scientist or auditor. KEY is a name, a .pub file or hex. An auditor's
    key never holds another role.
    """
    from sdgrank.ledger.client.keys import load_public_key

    public, own_name = load_public_key(holder)
    with writing(where, key) as writer:
        receipt = writer.record("grant", {"role": role, "key": public, "name": name or own_name})
    conclude(receipt, output)


@app.command(
    epilog=examples(
        "sdgrank ledger revoke scientist data-team",
        "sdgrank ledger revoke scientist data-team --compromised-since 12",
    )
)
@options.output("text", "json")
def revoke(
    output: Output,
    role: _Role,
    holder: Annotated[str, argument("KEY")],
    since: Annotated[
        int | None,
        typer.Option(
            "--compromised-since",
            min=1,
            max=10**12,
            metavar="N",
            help="The key was in the wrong hands from statement N on. It loses its other roles "
            "too, and audits warn of what it signed.",
        ),
    ] = None,
    reason: ledger_options.Reason = "",
    key: ledger_options.Key = None,
    where: ledger_options.Where = None,
) -> None:
    """Take a role from a key, as an admin.

    What it signed before stays valid. `sdgrank ledger show roles --format json` gives each key's
    hex.
    """
    from sdgrank.ledger.client.keys import load_public_key
    from sdgrank.ledger.contract.state import State

    public, _ = load_public_key(holder)
    body = {"role": role, "key": public, "compromised_since": since, "reason": reason}
    with writing(where, key) as writer:
        receipt = writer.record("revoke", body)
        is_still_admin = since and "admin" in State(writer.store.read).member(public).roles
    conclude(receipt, output)
    if is_still_admin:
        warn(
            "That key is the last admin, so it stays one. Grant admin to a new key, then revoke it."
        )


@app.command(epilog=examples("sdgrank ledger push http://host:8008"))
@options.output("text", "json")
def push(
    output: Output,
    url: Annotated[str, argument("URL")],
    key: ledger_options.Key = None,
    where: ledger_options.Where = None,
) -> None:
    """Move a file ledger onto Sawtooth, as an admin.

    The file is sealed, and ledger.pin then points to URL. If the move is cut short, run it again.
    """
    from sdgrank.core.phrases import counted
    from sdgrank.ledger.client import pin
    from sdgrank.ledger.client.keys import load_key
    from sdgrank.ledger.client.push import push
    from sdgrank.ledger.stores.location import DEFAULT, is_url
    from sdgrank.report.toolkit.markup import json_text

    old = pin.folder_pin()
    # After a finished move the pin names the network, and the file is still the usual one.
    if not where and old and is_url(old.where) and Path(DEFAULT).exists():
        where = DEFAULT
    with opened(where) as (file, seen):
        new, sent = push(file, url, load_key(key), seen, tell)
    pin.write_pin(new)
    said = (
        f"Sent {counted(sent, 'statement')} to {new.where} and sealed {file.where}.\n"
        f"{pin.FILE} points there now: commit it."
    )
    output.write(
        text=lambda: said if sent else f"Nothing to send: the ledger is already at {new.where}.",
        json=lambda: json_text({"ledger": new.ledger, "where": new.where, "sent": sent}),
    )
