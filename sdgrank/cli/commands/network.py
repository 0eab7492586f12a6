import shlex
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sdgrank.cli import options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.output import Output, show, tell, warn
from sdgrank.core.errors import UsageError

if TYPE_CHECKING:
    from sdgrank.ledger.network.folder import NodeFolder
    from sdgrank.ledger.network.members import Member
    from sdgrank.ledger.network.operator import Operator
    from sdgrank.ledger.stores.sawtooth.rest import Node

_FOLDER = Path("~/.sawtooth/node")
_URL = "http://localhost:8008"
_Folder = Annotated[
    Path,
    typer.Option(
        "--node",
        metavar="FOLDER",
        envvar="SDGRANK_NODE",
        show_default=False,
        show_envvar=False,
        help=f"The node's key and configuration. [default: SDGRANK_NODE, {_FOLDER}]",
    ),
]
_Url = Annotated[
    str,
    typer.Option(
        "--url",
        metavar="URL",
        envvar="SDGRANK_LEDGER",
        show_default=False,
        show_envvar=False,
        help=f"A node's REST API. [default: SDGRANK_LEDGER, {_URL}]",
    ),
]
_Keys = Annotated[list[str], argument("KEY...")]

app = App()


@app.callback(
    epilog=examples(
        "sdgrank network new-node node.hospital.example",
        "sdgrank network join network.json",
        "sdgrank network admit data-team.pub",
    )
)
def network() -> None:
    """Found or join a Sawtooth network, and say who may write."""
    if not find_spec("httpx"):
        raise UsageError(
            "`sdgrank network` needs the extra `sawtooth`. In sdgrank's folder, run: "
            'pip install ".[sawtooth]"'
        )


@app.command("new-node", epilog=examples("sdgrank network new-node node.hospital.example:8800"))
def new_node(address: Annotated[str, argument("HOST[:PORT]")], node: _Folder = _FOLDER) -> None:
    """Make a node's key, and print its card.

    HOST is where the other nodes will reach it, by default on port 8800. The card holds no secret.
    """
    folder = _folder(node)
    card = folder.create(address)
    tell(f"Wrote {folder.key_file}. Back it up. Send this card to the network's founder:")
    typer.echo(card)


@app.command(epilog=examples("sdgrank network found $(cat cards/*.txt)"))
def found(cards: Annotated[list[str], argument("CARD...")], node: _Folder = _FOLDER) -> None:
    """Found a network of this node and others, and write network.json.

    Each CARD is the line that `new-node` printed for another node. Send network.json to each of
    them: only they can read the secret in it.
    """
    from sdgrank.ledger.network.members import parse_card

    folder, file = _folder(node), Path("network.json")
    members = folder.found([parse_card(card) for card in cards], file)
    tell(f"Wrote {file}. Send it to each of the other nodes.")
    _show_joined(folder, members)


@app.command(epilog=examples("sdgrank network join network.json"))
def join(file: Annotated[Path, argument("FILE")], node: _Folder = _FOLDER) -> None:
    """Configure this node from the founder's network.json.

    Before you start the node, check the cards that this lists with those who sent them.
    """
    folder = _folder(node)
    _show_joined(folder, folder.join(file))


@app.command(epilog=examples("sdgrank network admit data-team.pub privacy-office.pub"))
def admit(keys: _Keys, node: _Folder = _FOLDER, url: _Url = _URL) -> None:
    """Let keys submit to the network, as a node's operator.

    KEY is a name, a .pub file or hex. What a key may write in a ledger is still up to its roles.
    """
    with _operator(node, url) as operator:
        show("Admitted." if operator.admit(_public(keys)) else "They were admitted already.")


@app.command(epilog=examples("sdgrank network dismiss data-team.pub"))
def dismiss(keys: _Keys, node: _Folder = _FOLDER, url: _Url = _URL) -> None:
    """Stop keys from submitting, as a node's operator."""
    with _operator(node, url) as operator:
        show("Dismissed." if operator.dismiss(_public(keys)) else "They were not admitted.")


@app.command(epilog=examples("sdgrank network status --url http://localhost:8009"))
@options.output("text", "json")
def status(output: Output, url: _Url = _URL) -> None:
    """Show a node's newest block, its peers and who may submit."""
    from sdgrank.ledger.network.status import read_status
    from sdgrank.report.toolkit.markup import json_text

    with _connected(url) as rest:
        found = read_status(rest)
    output.write(text=found.describe, json=lambda: json_text(vars(found)))


@app.command(epilog=examples("sdgrank network upgrade"))
def upgrade(
    added: Annotated[
        list[str] | None,
        typer.Option("--add-node", metavar="KEY", help="A running node to make a voting member."),
    ] = None,
    node: _Folder = _FOLDER,
    url: _Url = _URL,
) -> None:
    """Give an older network the settings of a new one, as its founder.

    Every node must run this release's processor first. Keys that hold a role in a ledger are
    admitted, and all others are shut out.
    """
    with _operator(node, url) as operator:
        is_changed = operator.upgrade(url, _public(added or []))
    show("Upgraded." if is_changed else "The network is up to date.")


@app.command(hidden=True, epilog=examples("sdgrank network prepare validator-0"))
def prepare(folders: Annotated[list[Path], argument("FOLDER...")]) -> None:
    """Fill the folders of nodes that share a host. The Compose files run this."""
    from sdgrank.ledger.network.folder import prepare_local

    for member in prepare_local(folders):
        typer.echo(member)


def _folder(path: Path) -> "NodeFolder":
    from sdgrank.ledger.network.folder import NodeFolder

    return NodeFolder(path.expanduser())


def _public(keys: list[str]) -> list[str]:
    from sdgrank.ledger.client.keys import load_public_key

    return [load_public_key(key)[0] for key in keys]


def _connected(url: str) -> "closing[Node]":
    from sdgrank.ledger.stores.sawtooth.endpoint import parse_endpoint
    from sdgrank.ledger.stores.sawtooth.rest import Node
    from sdgrank.ledger.stores.urls import is_url

    if not is_url(url):
        raise UsageError(f"Give --url with a node's REST API, such as {_URL}.")
    return closing(Node(parse_endpoint(url.partition("#")[0])))


@contextmanager
def _operator(node: Path, url: str) -> Iterator["Operator"]:
    from sdgrank.ledger.network.operator import Operator

    with _connected(url) as rest:
        yield Operator(rest, _folder(node).key(), tell)


def _show_joined(folder: "NodeFolder", members: "list[Member]") -> None:
    from sdgrank.ledger.stores.sawtooth.settings import released_quorum

    if released_quorum(len(members)) == len(members):
        warn("With the released PBFT engine, four nodes take no writes while any one is down.")
    typer.echo("The nodes, with the founder first:")
    for member in members:
        typer.echo(f"  {member}")
    environment = shlex.quote(str(folder.compose_file.resolve()))
    typer.echo("Start this one from sdgrank's folder:")
    typer.echo(f"  docker compose -f sawtooth/compose.node.yaml --env-file {environment} up -d")
