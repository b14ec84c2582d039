"""Does a corpus measure judgement? What shortcuts score on it, and where its cases contradict themselves."""

from collections import Counter
from collections.abc import Iterable

from bve_core.records import Corpus
from bve_core.studies.ab.audit.duplicates import find_duplicates
from bve_core.studies.ab.audit.guardrails import guardrails_without_data
from bve_core.studies.ab.audit.leaks import find_leaks
from bve_core.studies.ab.audit.p_values import check_p_values
from bve_core.studies.ab.audit.report import Audit, Balance
from bve_core.studies.ab.audit.rules import score_rules
from bve_core.studies.ab.audit.sample_ratio import sample_ratio_mismatches
from bve_core.studies.ab.study import STUDY

__all__ = ["Audit", "audit_corpus"]


def audit_corpus(corpus: Corpus) -> Audit:
    cases, labels = corpus.cases, corpus.info.labels
    is_ab = STUDY.owns(corpus.info)
    observable = [case for case in cases if not case.probe]
    zeros = dict.fromkeys(labels.names, 0)
    return Audit(
        corpus=corpus.info.name,
        cases=len(cases),
        observable=len(observable),
        clusters=len({case.cluster for case in cases}),
        risky=labels.risky,
        balance=Balance(
            verdicts=zeros | _tally(case.expected for case in cases),
            observable_verdicts=zeros | _tally(case.expected for case in observable),
            categories=_tally(case.category for case in cases),
            probes=_tally(case.probe for case in cases),
            difficulties=_tally(case.difficulty for case in cases),
        ),
        rules=score_rules(observable, labels, is_ab=is_ab),
        leaks=find_leaks(cases),
        p_values=check_p_values(cases) if is_ab else None,
        guardrails_without_data=guardrails_without_data(cases) if is_ab else None,
        sample_ratio_mismatch=sample_ratio_mismatches(cases) if is_ab else None,
        duplicates=find_duplicates(cases),
    )


def _tally(values: Iterable[str | None]) -> dict[str, int]:
    return dict(sorted(Counter(value for value in values if value).items()))
