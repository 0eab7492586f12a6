from typing import Annotated, Literal

import typer
from typer._completion_shared import get_completion_script

from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.main import COMPLETE

app = App()


@app.command(
    "completion",
    epilog=examples(
        'eval "$(sdgrank completion bash)"     # in ~/.bashrc',
        "sdgrank completion fish | source      # in ~/.config/fish/config.fish",
    ),
)
def command(
    shell: Annotated[Literal["bash", "zsh", "fish"], argument("{bash|zsh|fish}")],
) -> None:
    """Print a script that makes the Tab key complete commands."""
    typer.echo(get_completion_script(prog_name="sdgrank", complete_var=COMPLETE, shell=shell))
