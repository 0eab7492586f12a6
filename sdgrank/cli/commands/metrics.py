"""`sdgrank metrics`"""

from pathlib import Path
from typing import Annotated

import typer

from sdgrank.cli import options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.output import Output

app = App()


@app.command(
    "metrics",
    epilog=examples("sdgrank metrics", "sdgrank metrics accuracy dcr"),
)
@options.output("text", "json", "markdown")
def command(
    output: Output,
    ids: Annotated[tuple[str, ...], argument("[ID]...")] = (),
    plugins: Annotated[
        tuple[Path, ...],
        typer.Option("--plugin", metavar="FILE.py", help="Also list the metrics of this file."),
    ] = (),
) -> None:
    """List the metrics that sdgrank can compute.

    With ids, show those metrics in full.
    """
    from sdgrank.metrics.custom.plugins import load_installed, load_plugins
    from sdgrank.metrics.registry import METRICS
    from sdgrank.metrics.requests import find_metric
    from sdgrank.report.evaluation import catalogue

    load_installed()
    load_plugins(plugins)
    metrics = [find_metric(metric_id) for metric_id in ids or METRICS]
    to_terminal = catalogue.to_terminal_in_full if ids else catalogue.to_terminal
    output.write(
        text=lambda: to_terminal(metrics),
        json=lambda: catalogue.to_json(metrics),
        markdown=lambda: catalogue.to_markdown(metrics),
    )
