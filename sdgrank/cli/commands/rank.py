import gc

from sdgrank.cli import options
from sdgrank.cli.analysis import renderers, require_winners
from sdgrank.cli.app import App, examples
from sdgrank.cli.output import Output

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

    result = rank(*options.spec_and_tables(files), purpose=purpose, dataset=dataset)
    output.write(**renderers(result), csv=result.to_csv, html=result.to_html)
    require_winners(result)
