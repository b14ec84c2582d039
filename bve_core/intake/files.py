"""Importing a file of results, whichever tool wrote it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bve_core.answers import kind_for
from bve_core.answers.inference import infer_kind
from bve_core.answers.label import find_label
from bve_core.errors import InputError
from bve_core.importers import open_file
from bve_core.importers.base import Importer, OwnCases, Told
from bve_core.importers.table.roles import parse_map
from bve_core.intake.imported_run import Imported, Provenance, mend, store_new
from bve_core.intake.naming import corpus_name, name_mode
from bve_core.intake.overlap import Decision, Overlap, compare_with_earlier, survey
from bve_core.intake.own_cases import RowCases, find_in_table, overlapped, pair_with_stored
from bve_core.intake.placing import Placer
from bve_core.records import Arm, CorpusInfo, KindName, Run, Settings
from bve_core.registry import DEFAULT_STUDY, get_study, procedure_for
from bve_core.runner.editions import follow_table
from bve_core.runner.execute import SILENT, Observer
from bve_core.runner.plan import MOST_TRIALS, check_settings, load_cases, source_name
from bve_core.runner.rereading import read_again, with_labels_of
from bve_core.store.earlier import EarlierRun, earlier_runs
from bve_core.store.results import Results
from bve_core.study import NOTHING_ASKED, AskedRules


@dataclass(frozen=True)
class ImportOptions:
    """The flags of `bve import`, and last what the app adds to them."""

    settings: Settings
    study: str = DEFAULT_STUDY
    cases: str | None = None
    corpus: str | None = None
    model: str | None = None
    mode: str | None = None
    columns: Sequence[str] = ()
    scorer: str | None = None
    rules: AskedRules = NOTHING_ASKED
    replace: bool = False
    again: bool = False
    name: str | None = None
    note: str | None = None
    must_name: Sequence[str] = ()
    """Of model and mode, those that get no default name, since the user can be asked."""
    known_as: Path | None = None
    """What names the file's corpus, where its path is a temporary one."""

    def __post_init__(self) -> None:
        if self.replace and self.again:
            raise InputError("Give --replace or --again, not both.")
        for flag in ("corpus", "model", "mode"):
            if (name := getattr(self, flag)) is not None and not (name.strip() and name.isprintable()):
                raise InputError(f"--{flag} needs a name.")

    @property
    def decision(self) -> Decision:
        return "replace" if self.replace else "again" if self.again else None

    @property
    def told(self) -> Told:
        return Told(self.model, self.mode, parse_map(self.columns), self.cases is not None, self.scorer)


def import_file(
    path: Path, results: Results, options: ImportOptions, observer: Observer = SILENT
) -> Imported:
    return import_opened(open_file(path, options.told), results, options, observer)


def import_opened(
    importer: Importer, results: Results, options: ImportOptions, observer: Observer
) -> Imported:
    """Every row is checked before any is stored. Answers that an earlier import holds are passed over."""
    path, settings = importer.path, options.settings
    if lacking := [role for role in importer.unnamed if role in options.must_name]:
        flags = " and ".join(f"--{role}" for role in lacking)
        raise InputError.at(path, None, f"names no {' and no '.join(lacking)}; give {flags}")
    for remark in importer.remarks:
        observer.on_news(remark)
    with results.lock("imports"):
        cases = _cases(importer, results, options, observer)
        info = cases.corpus.info
        check_settings(info, settings)
        procedure_for(info).instruments(settings)
        answers = Placer(importer, cases, results, settings)
        given, earlier = survey(answers), earlier_runs(results, info.study, info.name)
        if sum(map(len, given.values())) > MOST_TRIALS:
            raise InputError.at(path, None, f"holds more than the limit of {MOST_TRIALS:,} answers")
        source = None if options.corpus else source_name(options.cases)
        if all(run.run.corpus.answers.kind == info.answers.kind for run in earlier):
            follow_table(cases.corpus, source, results, observer.on_news)
            earlier = earlier_runs(results, info.study, info.name)
        asked = options.rules != NOTHING_ASKED
        overlap = compare_with_earlier(given, earlier, settings, options.decision, cases, rules_asked=asked)
        del given
        journal = state = None
        if overlap.new:
            note = " ".join(filter(None, (importer.origin, options.note)))
            provenance = Provenance(options.name, note, source)
            journal, state = store_new(answers, overlap, results, provenance, observer)
        for run in earlier:
            if run.run.id in overlap.holders:
                mend(run, answers, overlap.holders[run.run.id])
        if journal and all(run.run.corpus.labels != info.labels for run in earlier):
            _catch_up(journal.run, results, observer, rules_asked=asked)
    mended = sum(map(len, overlap.holders.values()))
    if mended:
        observer.on_news(f"{mended:,} answers replace failed trials of an earlier import.")
    _tell(overlap, info, earlier, earlier_runs(results, info.study, info.name), observer)
    return Imported(journal, state, len(overlap.new) + mended, overlap.stored)


def _cases(importer: Importer, results: Results, options: ImportOptions, observer: Observer) -> RowCases:
    named = None
    if options.cases is not None:
        named = load_cases(options.study, options.cases, options.settings, asked=options.rules)
    if (way := importer.way) and options.mode is None:
        corpus_given = options.corpus or (named.info.name if named else way.corpus)
        importer.way = way._replace(mode=name_mode(way._replace(corpus=corpus_given), results, options.study))
        if importer.way.mode != way.mode:
            observer.on_news(
                f"The stored mode {way.mode} was asked otherwise, so this is {importer.way.mode}."
            )
    own, study = importer.cases(), get_study(options.study)
    if own and options.cases is None:
        placed = own._replace(file=str(options.known_as or own.file))
        own = own._replace(corpus=options.corpus or corpus_name(placed, results, options.study))
        subjects = {(model, mode) for model, mode, _ in own.rounds}

        def is_in_file(arm: Arm) -> bool:
            return (arm.model, arm.mode.name) in subjects

        earlier = earlier_runs(results, options.study, own.corpus)
        corrected = overlapped(own, earlier) if options.replace else set()
        standing = (
            {n: a for n, a in run.arms.items() if (run.run.id, n) not in corrected} for run in earlier
        )
        kept = [run._replace(arms=arms) for run, arms in zip(earlier, standing, strict=True) if arms]
        # A model and mode go on being read as they were, even where others are read differently.
        latest = [run for run in earlier if any(map(is_in_file, run.arms.values()))] or earlier
        rules = (
            _rules(options.rules, own, latest[-1].run.corpus, keep_kind=bool(kept))
            if latest
            else options.rules._replace(kind=options.rules.kind or own.kind)
        )
        return pair_with_stored(own, study, rules, kept, observer.on_warning)._replace(corrected=corrected)
    corpus = named or load_cases(options.study, None, options.settings, asked=options.rules)
    if options.corpus:
        corpus = corpus.model_copy(update={"info": corpus.info.model_copy(update={"name": options.corpus})})
    return find_in_table(own, corpus, study, observer.on_warning) if own else RowCases(corpus, ())


def _catch_up(new: Run, results: Results, observer: Observer, *, rules_asked: bool) -> None:
    """The parts of a table give the figures that it would give as one file."""
    info, subjects = new.corpus, {(arm.model, arm.mode.name) for arm in new.arms}
    for run in earlier_runs(results, info.study, info.name):
        stored = run.run.corpus
        if wider := with_labels_of(info, stored):
            read_again(run, wider, results, observer.on_news)
        elif not rules_asked and _were_numbers(stored, info):
            same = run.without(lambda arm: (arm.model, arm.mode.name) not in subjects)
            read_again(same, info, results, observer.on_news)


def _were_numbers(stored: CorpusInfo, info: CorpusInfo) -> bool:
    names = stored.labels.names
    return bool(names) and info.answers.kind == "number" and all(map(kind_for(info).canonical, names))


def _rules(asked: AskedRules, own: OwnCases, stored: CorpusInfo, *, keep_kind: bool) -> AskedRules:
    rules = stored.answers
    implied: KindName | None = "label" if own.labels else "number" if asked.tolerance else None
    if keep_kind and rules.kind == "label" and not (asked.kind or implied):
        # A few first rows, such as 0 and 1, can pass for labels.
        expected = [case.expected for case in own.cases]
        if not all(find_label(cell, stored.labels.names) for cell in set(expected)):
            keep_kind = infer_kind(expected, [{}] * len(expected)) != "number"
    kind = asked.kind or implied or (rules.kind if keep_kind else own.kind)
    tolerance = rules.tolerance if asked.tolerance is None and kind in ("number", None) else asked.tolerance
    return AskedRules(kind, tolerance, rules.extract if asked.extract is None else asked.extract)


def _tell(
    overlap: Overlap,
    info: CorpusInfo,
    earlier: Sequence[EarlierRun],
    standing: Sequence[EarlierRun],
    observer: Observer,
) -> None:
    if overlap.replaces:
        replaced = {run_id for run_id, _ in overlap.replaces}
        names = ", ".join(run.run.name for run in earlier if run.run.id in replaced)
        observer.on_news(
            f"This replaces {overlap.replaced_trials:,} trials of {names}, whose journal is kept."
        )
    if overlap.repeats:
        observer.on_news("An earlier import has other replies for these trials, so both count, as repeats.")
    equality = {"kind", "tolerance"}
    others = {
        f"{arm.model} in the mode {arm.mode.name}": None
        for run in standing
        if run.run.corpus.answers.model_dump(include=equality) != info.answers.model_dump(include=equality)
        for arm in run.arms.values()
    }
    if others and overlap.new:
        observer.on_warning(
            f"The answers of {', '.join(others)} were read as another kind or with another tolerance. "
            "Import them again with the same flags before you compare."
        )
