import pytest

from bve_core.intake.files import ImportOptions, import_file
from bve_core.records import Settings
from bve_core.runner.execute import Observer
from bve_core.store.results import Results


class Stored:
    """The journal of one import, read without the database."""

    def __init__(self, journal, news):
        self.run, self.news = journal.run, "\n".join(news)
        lines = list(journal.lines())
        cases = {line.case.hash: line.case for line in lines if line.case}
        self.trials = [line.trial for line in lines if line.trial]
        self.cases = [cases[trial.case] for trial in self.trials]
        self.calls = [line.call for line in lines if line.call]
        self.scores = [line.scored.score for line in lines if line.scored]
        self.prompts = [line.prompt.request for line in lines if line.prompt]
        self.arms = [(arm.model, arm.mode.name) for arm in self.run.arms]

    def accuracy(self, arm=0):
        scores = [score for trial, score in zip(self.trials, self.scores, strict=True) if trial.arm == arm]
        assert all(score.status not in ("failed", "pending") for score in scores)
        return sum(score.correct for score in scores) / len(scores)

    def tagged(self, tag):
        return [number for number, score in enumerate(self.scores) if tag in score.tags]


@pytest.fixture
def imported():
    def store(path, **options):
        news = []
        observer = Observer(on_news=news.append, on_warning=news.append)
        journal = import_file(path, Results.default(), ImportOptions(Settings(), **options), observer).journal
        return journal and Stored(journal, news)

    return store
