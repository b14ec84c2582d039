"""`bve audit`."""

from typing import Annotated

import typer

from bve_core.cli.options import AsJson


def audit(
    cases: Annotated[
        str,
        typer.Argument(metavar="DIR", help="A folder of cases, a table of your own, or a built-in corpus."),
    ],
    as_json: AsJson = False,
) -> None:
    """Check a corpus for shortcuts to the answer and for faults in its cases."""
    from bve_core.studies.verdicts.audit import audit_corpus
    from bve_core.studies.verdicts.audit.summary import summarise
    from bve_core.studies.verdicts.corpus import load_corpus

    result = audit_corpus(load_corpus(cases))
    typer.echo(result.model_dump_json(indent=2) if as_json else summarise(result))
