"""`sdgrank metrics`"""

import click

from sdgrank.cli import options
from sdgrank.cli.output import Output


@click.command(
    "metrics",
    epilog=options.examples("sdgrank metrics", "sdgrank metrics accuracy dcr"),
)
@click.argument("ids", nargs=-1, metavar="[ID]...")
@options.output("text", "json", "markdown")
def command(ids: tuple[str, ...], output: Output) -> None:
    """List the metrics that sdgrank can compute.

    With ids, show those metrics in full.
    """
    from sdgrank.metrics.registry import METRICS
    from sdgrank.metrics.requests import find_metric
    from sdgrank.report.evaluation import catalogue

    metrics = [find_metric(metric_id) for metric_id in ids or METRICS]
    to_terminal = catalogue.to_terminal_in_full if ids else catalogue.to_terminal
    output.write(
        text=lambda: to_terminal(metrics),
        json=lambda: catalogue.to_json(metrics),
        markdown=lambda: catalogue.to_markdown(metrics),
    )
