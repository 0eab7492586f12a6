import logging
import re
from importlib.util import find_spec
from typing import Annotated

import typer

from sdgrank.cli.app import App, examples
from sdgrank.core.errors import UsageError

app = App()


@app.command("processor", epilog=examples("sdgrank processor --connect tcp://validator:4004"))
def command(
    url: Annotated[
        str, typer.Option("-C", "--connect", metavar="URL", help="The validator's component port.")
    ] = "tcp://localhost:4004",
) -> None:
    """Run the Sawtooth transaction processor.

    One runs beside each validator, judging every statement and computing the rankings on chain.
    It waits for the validator, connects again after a restart, and logs to stderr. Ctrl-C or
    SIGTERM stops it.
    """
    port = re.fullmatch(r"tcp://[A-Za-z0-9][\w.-]*:([0-9]{1,5})", url, re.ASCII)
    if not port or not 0 < int(port[1]) < 2**16:
        raise UsageError("--connect takes the validator's component port, as tcp://HOST:4004.")
    if not find_spec("sawtooth_sdk"):
        raise UsageError(
            "The processor needs the extra `processor`. In sdgrank's folder, run: "
            'pip install ".[processor]"'
        )
    from sdgrank.ledger.stores.sawtooth.sdk_fixes import apply_fixes

    apply_fixes()
    from sdgrank.ledger.stores.sawtooth.processor import serve

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    serve(url)
