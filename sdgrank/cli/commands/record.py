from pathlib import Path
from typing import Annotated

import typer

from sdgrank.cli import ledger_options, options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.ledger_options import conclude, writing
from sdgrank.cli.output import Output, warn
from sdgrank.core.errors import InputError
from sdgrank.core.phrases import listed, quoted

_MOST_SHOWN = 20

app = App()


@app.callback(
    epilog=examples(
        "sdgrank record spec",
        "sdgrank record evaluations",
        "sdgrank record release synthetic.csv --purpose A --generator mice_lr",
    ),
)
def record() -> None:
    """Sign a spec, evaluations or a release into the ledger.

    Recording the same thing twice changes nothing.
    """


@app.command(epilog=examples('sdgrank record spec --reason "Approved on 3 May"'))
@options.output("text", "json")
def spec(
    output: Output,
    spec_file: Annotated[Path, argument("[SPEC]")] = options.SPEC,
    reason: ledger_options.Reason = "",
    key: ledger_options.Key = None,
    where: ledger_options.Where = None,
) -> None:
    """Record the spec, as a manager.

    It supersedes the spec before it, and the rankings made under that one.
    """
    from sdgrank.ledger.audit.result import at_most
    from sdgrank.ledger.client.recording import recorded_spec
    from sdgrank.spec.canonical import to_canonical
    from sdgrank.spec.diff import changes
    from sdgrank.spec.load import load_spec

    new = load_spec(spec_file)
    with writing(where, key) as writer:
        changed = changes(recorded_spec(writer), new) if writer.head.spec else ()
        receipt = writer.record("spec", {"spec": to_canonical(new), "reason": reason})
    next_step = "It has no rankings until `sdgrank record evaluations`."
    conclude(receipt, output, [*at_most(_MOST_SHOWN, map(str, changed)), next_step])


@app.command(
    epilog=examples(
        "sdgrank record evaluations",
        "sdgrank record evaluations results.xlsx --purpose public-release",
    )
)
@options.output("text", "json")
def evaluations(
    output: Output,
    tables: Annotated[tuple[Path, ...], argument("[EVALUATIONS]...")] = (),
    purposes: ledger_options.Purposes = (),
    reason: ledger_options.Reason = "",
    key: ledger_options.Key = None,
    where: ledger_options.Where = None,
) -> None:
    """Record the evaluations, as a scientist.

    The ledger ranks them under its own spec and keeps the result. Only row labels and the spec's
    metrics are recorded.
    """
    from sdgrank.ledger.client.recording import evaluations_body, recorded_spec
    from sdgrank.ranking.rank import rank
    from sdgrank.report.ranking.wording import decision
    from sdgrank.tables.scores.read import read_evaluations

    with writing(where, key) as writer:
        recorded = recorded_spec(writer)
        _warn_of_another_spec(recorded.hash, writer.head.spec)
        table = read_evaluations(tables or [options.EVALUATIONS], recorded)
        result = rank(recorded, table, purposes)
        receipt = writer.record("evaluations", evaluations_body(result, writer.head.spec, reason))
    outcomes = result.purposes.items()
    conclude(receipt, output, [f"Purpose {name}: {decision(it)}" for name, it in outcomes])
    if unserved := [quoted(name) for name, it in outcomes if not it.ranking]:
        warn(f"No generator qualifies for {listed(unserved)}, so none can be released for it.")


@app.command(
    epilog=examples(
        "sdgrank record release synthetic.csv --purpose A --generator mice_lr",
        'sdgrank record release bn.csv --purpose A --generator bn --reason "Licence"',
    )
)
@options.output("text", "json")
def release(
    output: Output,
    released: Annotated[Path, argument("FILE")],
    purpose: Annotated[str, typer.Option(metavar="NAME", help="What the file is released for.")],
    generator: Annotated[str, typer.Option(metavar="NAME", help="The generator that made it.")],
    reason: ledger_options.Reason = "",
    key: ledger_options.Key = None,
    where: ledger_options.Where = None,
) -> None:
    """Record that a file is released, as a manager.

    Only the file's hash is recorded. A generator that is not first needs --reason; one that is
    excluded is refused.
    """
    from sdgrank.ledger.client.recording import ranking_in_force, release_body, unevaluated

    with writing(where, key) as writer:
        ranking = ranking_in_force(writer, purpose)
        body = release_body(ranking, released, purpose, generator, reason)
        receipt = writer.record("release", body)
    conclude(receipt, output)
    if why := unevaluated(body, ranking):
        warn(f"An audit will warn that {released} was never evaluated. {why}")


def _warn_of_another_spec(recorded_hash: str, position: int | None) -> None:
    from sdgrank.spec.load import load_spec

    try:
        differs = options.SPEC.is_file() and load_spec(options.SPEC).hash != recorded_hash
    except InputError:
        differs = True
    if differs:
        warn(f"{options.SPEC} is not recorded. Ranking under the spec of statement {position}.")
