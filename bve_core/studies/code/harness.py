"""The program that runs inside the sandbox: a job on standard input, a report on standard output.

It is passed as source to a bare interpreter, so it imports only the standard library. The supervisor
never runs the model's code. It forks a confined child for each call, and passes on what the child says.
"""

import ast
import builtins
import json
import os
import select
import signal
import sys
import time
import traceback
from contextlib import suppress
from types import ModuleType
from typing import Any

MOST_VALUE_BYTES = 100_000
MOST_OUTPUT_BYTES = 4_000
MOST_TIME_OUTS = 2
_READY = b"+"
_PR_SET_DUMPABLE = 4


def encode(value: Any) -> list[Any]:
    """A value as [type, content]. A subclass counts as its plain content, whatever methods it overrides."""
    kind = type(value)
    if value is None or kind is bool:
        return ["constant", value]
    if issubclass(kind, int):
        return ["int", hex(value)]
    if issubclass(kind, float):
        return ["float", float.hex(value)]
    if issubclass(kind, str):
        return ["str", value]
    if issubclass(kind, bytes):
        return ["bytes", bytes.hex(value)]
    if issubclass(kind, dict):
        return ["dict", [[encode(key), encode(item)] for key, item in dict.items(value)]]
    for container in (list, tuple, set, frozenset):
        if issubclass(kind, container):
            return [container.__name__, [encode(item) for item in container.__iter__(value)]]
    return ["other", kind.__name__]


def _described(error: BaseException) -> dict[str, Any]:
    known = [kind.__name__ for kind in type(error).__mro__ if getattr(builtins, kind.__name__, None) is kind]
    return {"types": known, "text": f"{type(error).__name__}: {error}".removesuffix(": ")[:300]}


def _new_module(name: str) -> dict[str, Any]:
    sys.modules[name] = ModuleType(name)
    return vars(sys.modules[name])


def _load(code: str, function: str) -> Any:
    """The function. Example usage below it may fail without taking the function with it."""
    namespace = _new_module("solution")
    tree = ast.parse(code, "solution.py")
    needed = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
    defined = False
    for index, statement in enumerate(tree.body):
        if defined and not isinstance(statement, needed):
            guarded = ast.Try([statement], [ast.ExceptHandler(None, None, [ast.Pass()])], [], [])
            tree.body[index] = ast.copy_location(guarded, statement)
        defined = defined or (isinstance(statement, ast.FunctionDef) and statement.name == function)
    exec(compile(ast.fix_missing_locations(tree), "solution.py", "exec"), namespace)
    if function not in namespace:
        raise NameError(f"the code does not define {function}")
    return namespace[function]


def _test(job: dict[str, Any], call: str) -> dict[str, Any]:
    try:
        function = _load(job["code"], job["function"])
    except BaseException as error:
        return {"unloadable": _described(error)}
    try:
        value = eval(call, {job["function"]: function})
    except BaseException as error:
        return {"raised": _described(error)}
    return {"returned": encode(value)}


def _script(code: str) -> None:
    try:
        exec(compile(code, "script.py", "exec"), _new_module("__main__"))
    except SystemExit:
        pass
    except BaseException as error:
        traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)


def _confine(job: dict[str, Any]) -> None:
    import resource

    os.setsid()
    if job["user"] is not None:
        # The kernel exempts root from the limit on processes.
        os.setgroups([])
        os.setgid(job["user"])
        os.setuid(job["user"])
    for name, limit in job["rlimits"].items():
        kind = getattr(resource, name)
        ceiling = resource.getrlimit(kind)[1]
        # The spare second lets SIGXCPU arrive first, which tells a time-out from a crash.
        hard = limit + (name == "RLIMIT_CPU")
        hard = hard if ceiling == resource.RLIM_INFINITY else min(hard, ceiling)
        resource.setrlimit(kind, (min(limit, hard), hard))


def _child(job: dict[str, Any], call: str | None, pipe: int) -> None:
    _confine(job)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    for stream in (1, 2):
        os.dup2(pipe if call is None else nothing, stream)
    os.write(pipe, _READY)
    if call is None:
        _script(job["code"])
        return
    child = os.getpid()
    result = _test(job, call)
    if os.getpid() == child:
        with open(pipe, "w") as channel:
            channel.write(json.dumps(result))


def _collect(pipe: int, child: int, seconds: float, most: int) -> tuple[bytes, str]:
    """What the child wrote, and how it ended."""
    data, deadline, is_open, ending = b"", time.monotonic() + seconds, True, None
    while len(data) <= most + len(_READY):
        if select.select([pipe] * is_open, [], [], 0.02 if is_open and not ending else 0.001)[0]:
            chunk = os.read(pipe, 65536)
            data, is_open = data + chunk, bool(chunk)
        elif ending:
            return data, ending
        if not ending and (waited := os.wait4(child, os.WNOHANG))[0]:
            out_of_time = os.waitstatus_to_exitcode(waited[1]) == -signal.SIGXCPU
            ending = "timed_out" if out_of_time else "exited"
        if time.monotonic() > deadline:
            return data, ending or "timed_out"
    return data, "too_large"


def _run(job: dict[str, Any], call: str | None) -> dict[str, str]:
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.close(reading)
            _child(job, call, writing)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(writing)
    most = MOST_OUTPUT_BYTES if call is None else MOST_VALUE_BYTES
    data, ending = _collect(reading, child, job["seconds"], most)
    os.close(reading)
    with suppress(ProcessLookupError, PermissionError):
        # Only the first process of a private namespace may signal everything: all of that is ours.
        os.kill(-1 if job["isolated"] and os.getpid() == 1 else -child, signal.SIGKILL)
    if not data.startswith(_READY):
        raise SystemExit("the limits could not be applied")
    with suppress(ChildProcessError):
        while True:
            os.wait()
    kept = b"" if ending == "too_large" and call else data[len(_READY) :][:most]
    return {"ending": ending, "output": kept.decode(errors="replace")}


def main() -> None:
    import site

    job = json.load(sys.stdin)
    os.environ.clear()
    site.setquit()
    # The first process of a namespace gets only the signals that it handles.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with suppress(ImportError, AttributeError):
        import ctypes

        # Stops a child of the same user from tracing the supervisor.
        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    # Imported once here, the commonest modules cost nothing in each child.
    for module in ("collections", "datetime", "decimal", "fractions", "typing"):
        __import__(module)
    runs: list[dict[str, str]] = []
    for call in job["calls"]:
        given_up = sum(run["ending"] == "timed_out" for run in runs) >= MOST_TIME_OUTS
        runs.append({"ending": "not_run", "output": ""} if given_up else _run(job, call))
    print(json.dumps(runs))


if __name__ == "__main__":
    main()
