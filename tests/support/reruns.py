"""Starting reruns as the sidebar does, and waiting for their processes."""

import json
import time

from bve_core.analysis.filters import Filters
from bve_core.analysis.reruns import Selection, case_hashes, sources, used_models
from bve_core.modes import parts_of, with_parts
from bve_core.runner.jobs import jobs
from bve_core.runner.offers import offers
from bve_core.runner.rerun import mode_choices, plan_rerun
from bve_core.runner.saved_modes import save_mode
from bve_core.store.cases import stored_cases
from bve_core.store.database import Database
from bve_core.store.results import Results


def write_config(path, url, models=("openai/local",), cap=60):
    path.write_text(
        f'rerun_cap = {cap}\n[endpoints.desk]\nbase_url = "{url}"\nmodels = {json.dumps(list(models))}\n'
    )
    return path


def fill_form(models, modes, selection=None, repeats=1, token="token"):
    db, selection = Database(), selection or Selection(Filters())
    source = sources(db, selection)[0]
    cases = stored_cases(db, case_hashes(db, selection, source, 1000))
    offered = offers(source.corpus, used_models(db))
    choices = mode_choices(source, cases[0], db.results)
    chosen = [offer for offer in offered if offer.model in models]
    return plan_rerun(source, cases, chosen, offered, [choices[mode] for mode in modes], repeats, token)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def wait_for_jobs():
    started = jobs(Results.default())
    wait_until(lambda: not any(job.is_alive() for job in started))
    return [job.progress() for job in started]


def save_instructions(results, corpus, base, name, instructions, used=()):
    """What the sidebar does when only the instructions are edited."""
    parts = parts_of(base) | {"instructions": instructions.strip()}
    return save_mode(results, corpus, base, with_parts(base, name, parts), used)
