import gc
from typing import TYPE_CHECKING

from sdgrank.cli import options
from sdgrank.cli.analysis import renderers, require_winners
from sdgrank.cli.app import App, examples
from sdgrank.cli.output import Output

if TYPE_CHECKING:
    from sdgrank.ranking.result import Result

app = App()


@app.command(
    "rank",
    epilog=examples(
        "sdgrank rank",
        "sdgrank rank spec.yaml results.xlsx --purpose public-release",
        "sdgrank rank -o report.html",
    ),
)
@options.output("text", "json", "csv", "markdown", "html")
def command(
    output: Output,
    files: options.SpecAndTables = (),
    purpose: options.Purpose = None,
    dataset: options.Dataset = None,
) -> None:
    """Rank the generators for each purpose.

    SPEC is spec.yaml and EVALUATIONS is evaluations.csv unless you name others; - reads the table
    from standard input. The exit status is 1 if no generator qualifies for some purpose.
    """
    # Imports and a table make many objects and no garbage; the collector took a third of the time.
    gc.set_threshold(100_000)

    from sdgrank.api.rank import rank
    from sdgrank.report.ranking.summary import to_csv

    result = rank(*options.spec_and_tables(files), purpose=purpose, dataset=dataset)
    output.write(
        **renderers(result),
        csv=lambda: to_csv(result),
        html=lambda: _html(result),
    )
    require_winners(result)


def _html(result: "Result") -> str:
    from sdgrank.ledger.audit.status import ledger_status
    from sdgrank.report.ranking.html import to_html

    return to_html(result, ledger_status(result))
