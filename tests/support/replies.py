from bve_core.answers.reading import read_reply
from bve_core.records import Reply


def read(text, kind, extract=None, **reply):
    return read_reply(Reply(text=text, **reply), kind, extract=extract)


def verdict(text, kind, **reply):
    return read(text, kind, **reply).answer.verdict


def highlighted(text, kind, **reply):
    return text[slice(*read(text, kind, **reply).answer.span)]
