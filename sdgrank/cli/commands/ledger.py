from typing import Annotated, Literal

import typer

from sdgrank.cli import ledger_options, ledger_reading, options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.ledger_options import ledger_at, show_recorded
from sdgrank.cli.output import Output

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
    show_recorded(ledger_at(where).init(key=key), output)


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
    show_recorded(ledger_at(where).grant(role, holder, name=name, key=key), output)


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
    result = ledger_at(where).revoke(role, holder, compromised_since=since, reason=reason, key=key)
    show_recorded(result, output)


@app.command(epilog=examples('sdgrank ledger abandon --reason "Merged with --ours"'))
@options.output("text", "json")
def abandon(
    output: Output,
    reason: ledger_options.Reason,
    key: ledger_options.Key = None,
    where: ledger_options.Where = None,
) -> None:
    """Sign for statements that git dropped, as an admin.

    After a revert or a merge, git's history holds pins that the ledger does not extend. This names
    them, so that recording goes on and audits give a warning in place of failing.
    """
    show_recorded(ledger_at(where).abandon(reason=reason, key=key), output)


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
    from sdgrank.report.toolkit.markup import json_text

    done = ledger_at(where).push(url, key=key)
    said = (
        f"Sent {counted(done.sent, 'statement')} to {done.where} and sealed {done.sealed}.\n"
        "ledger.pin points there now: commit it."
    )
    output.write_or_print(
        text=lambda: (
            said if done.sent else f"Nothing to send: the ledger is already at {done.where}."
        ),
        json=lambda: json_text({"ledger": done.ledger, "where": done.where, "sent": done.sent}),
    )
