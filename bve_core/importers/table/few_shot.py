"""Finding each row's own question in a prompt that opens with solved examples."""

import re
from os.path import commonprefix
from typing import NamedTuple

_LABEL = re.compile(r"^(?:#+ |\*\*)?([^\W\d_][\w ]{0,24}):(?:\*\*)?", re.MULTILINE)
_ANSWER_LABELS = ("a", "answer", "output", "solution", "label")
_QUESTION_LABELS = ("q", "question")
_PLACEHOLDER = re.compile(r"[\s.…_]*|\s*(?:[<\[{][A-Za-z][\w ,'|/-]+[>\]}]|\$[A-Z]+)\s*")


class Frame(NamedTuple):
    """What surrounds the question in every prompt."""

    description: str
    start: int
    cue_length: int

    def question(self, prompt: str) -> str:
        return prompt[self.start : len(prompt) - self.cue_length].removeprefix(" ").strip("\n").rstrip()


class SharedText:
    """The opening and the ending that some prompts have in common."""

    def __init__(self, prompt: str) -> None:
        self._opening = self._ending = prompt
        self._shortest, self._differ = len(prompt), False

    def add(self, prompt: str) -> None:
        self._differ = self._differ or prompt != self._opening
        self._shortest = min(self._shortest, len(prompt))
        if not prompt.startswith(self._opening):
            self._opening = commonprefix([self._opening, prompt])  # noqa: RUF071
        if not prompt.endswith(self._ending):
            self._ending = commonprefix([self._ending[::-1], prompt[::-1]])[::-1]  # noqa: RUF071

    def frame(self) -> Frame | None:
        """None unless the opening holds questions with their answers, and then opens one more."""
        opening, labels = self._opening, list(_LABEL.finditer(self._opening))
        ending = self._ending[max(0, len(self._ending) + len(opening) - self._shortest) :]
        cues = {found[0]: found.start() for found in _LABEL.finditer(ending) if found.start()}
        answers = [*reversed(cues), *(found[0] for found in labels if _is_answer(found))]
        for answer in dict.fromkeys(answers) if self._differ else ():
            before = next((n for n, found in enumerate(labels) if found[0] == answer), 0)
            for question in dict.fromkeys(found[0] for found in labels[:before]):
                marks = [found for found in labels if found[0] in (question, answer)]
                if _are_examples(opening, marks):
                    last = marks[-1]
                    start = last.end() if last[1].casefold() in _QUESTION_LABELS else last.start()
                    return Frame(
                        _description(opening, marks), start, len(ending) - cues.get(answer, len(ending))
                    )
        return None


def last_question(prompt: str) -> str:
    """For a prompt on its own, whose examples need not be those of any other."""
    labels = list(_LABEL.finditer(prompt)) if "\n" in prompt else []
    if len(labels) < 3:
        return prompt
    # The answer's label may end the prompt, or open the reply for the model.
    cue = labels.pop().start() if _is_answer(labels[-1]) else len(prompt)
    answers = [n for n, label in enumerate(labels) if _is_answer(label) or label[1] == "Assistant"]
    if not answers:
        return prompt
    asking = {label[0] for label in labels[: answers[-1]]}
    own = next((label for label in labels[answers[-1] + 1 :] if label[0] in asking), None)
    return prompt[own.end() : cue].strip() if own else prompt


def _is_answer(label: re.Match[str]) -> bool:
    return label[1].casefold() in _ANSWER_LABELS


def _are_examples(opening: str, marks: list[re.Match[str]]) -> bool:
    alternate = len(marks) % 2 and all(mark[0] == marks[n % 2][0] for n, mark in enumerate(marks))
    if not alternate or len(marks) < 3:
        return False
    # The turns of a dialogue alternate too, but stand line on line and have other names.
    set_apart = all(text.endswith("\n\n") for text in _answers(opening, marks))
    solved = not any(
        _PLACEHOLDER.fullmatch(text.strip().partition("\n")[0]) for text in _answers(opening, marks)
    )
    return solved and (_is_answer(marks[1]) or (set_apart and len(marks) > 3))


def _answers(opening: str, marks: list[re.Match[str]]) -> list[str]:
    return [opening[marks[n].end() : marks[n + 1].start()] for n in range(1, len(marks), 2)]


def _description(opening: str, marks: list[re.Match[str]]) -> str:
    """What precedes the examples, and what follows the last beyond the length of the others."""
    *others, last = (text.strip().split("\n\n") for text in _answers(opening, marks))
    beyond = last[max(map(len, others), default=1) :]
    return "\n\n".join([opening[: marks[0].start()], *beyond]).strip().replace("\n\n\n\n", "\n\n")
