"""Checks a folder of tasks before a model is paid to answer them: `python -m bve_core.studies.code.check`."""

import sys
from collections.abc import Iterator

from bve_core.errors import InputError
from bve_core.studies.code.corpus import read_tasks, task_folder
from bve_core.studies.code.sandbox import Sandbox, find_sandbox
from bve_core.studies.code.scoring import failures, hidden_job


def task_problems(source: str | None, sandbox: Sandbox) -> Iterator[str]:
    """Each reference must pass its tests, and each wrong solution must fail one."""
    for case, task in read_tasks(task_folder(source)):
        if task.reference is None:
            yield f"{case.id}: there is no reference to check the tests against"
        else:
            for failure in failures(case, sandbox.run(hidden_job(case, task.reference))):
                yield "{id}: {call} expects {expected}; the reference: {actual}".format(id=case.id, **failure)
        for bug, code in task.wrong_solutions().items():
            if not failures(case, sandbox.run(hidden_job(case, code))):
                yield f"{case.id}: no test catches the solution that {bug}"


def main(source: str | None = None) -> int:
    try:
        problems = list(task_problems(source, find_sandbox()))
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    print("\n".join(problems) or "Every reference passes, and every wrong solution fails.")
    return 2 if problems else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:2]))
