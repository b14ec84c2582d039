from bve_core.analysis.reruns import directly_used_models
from bve_core.analysis.runs import list_runs
from bve_core.records import Mode, Settings
from bve_core.runner.offers import offers
from bve_core.runner.plan import load_cases, plan_run
from bve_core.store.database import Database
from bve_core.store.results import Results


def test_a_model_of_the_providers_own_address_is_offered_once_its_key_is_set(
    bve, server, corpus, monkeypatch
):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url("openai"))
    bve("run", "--cases", corpus, "--model", "openai/local", "--mode", "free", "--limit", 1, "--yes")
    monkeypatch.delenv("OPENAI_BASE_URL")
    db = Database()
    assert directly_used_models(db) == []

    def offered():
        found = offers(list_runs(db)[0].run.corpus, ["openai/local", "openai/hosted"], ["openai/hosted"])
        return [offer.model for offer in found if offer.model.startswith("openai/")]

    assert offered() == []
    monkeypatch.setenv("OPENAI_API_KEY", "a-scripted-key")
    assert offered() == ["openai/hosted"]


def test_a_run_at_the_providers_own_address_is_recognised(corpus):
    cases = load_cases("verdicts", str(corpus), Settings())
    plan = plan_run(cases, ["openai/hosted"], [Mode(name="free")])
    Results.default().create(plan.run, plan.lines())
    assert directly_used_models(Database()) == ["openai/hosted"]
