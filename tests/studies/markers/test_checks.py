import pytest

from bve_core.studies.markers.checks import Checks, check_answer, polarity
from bve_core.studies.markers.language import other_language


def faults(*texts, **checks):
    return check_answer(texts, Checks(**checks), "A task.", ())["faults"]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("**No.** Yes, really.", "no"),
        ("Short answer: yes", "yes"),
        ("No problem. Yes — it fits.", "yes"),
        ("no\r\nToo big.", "no"),
        ("Да, удалит.", "yes"),
        ("¡Sí! Llega.", "yes"),
        ("不是，太大。", "no"),
        ("No-op. Nothing happens yesterday.", None),
    ],
)
def test_polarity(answer, expected):
    assert polarity(answer) == expected


@pytest.mark.parametrize(
    ("answer", "language", "fits"),
    [
        ("No. Edits lost.", "en", True),
        ("No. Puerto 443.", "es", True),
        ("Да. Нужен WHERE.", "ru", True),
        ("Да. `DELETE FROM orders WHERE id = 1;`", "ru", True),
        ("`/srv/app/log`", "ru", True),
        ("请使用git stash保存修改。", "zh", True),
        ("Yes. Use WHERE.", "ru", False),
        ("Нет, файл велик.", "en", False),
        ("No. HTTPS uses port 443, and the firewall blocks it.", "es", False),
        ("Nein, die Datei ist zu groß.", "en", False),
        ("Plik jest zbyt duży, więc się nie zmieści.", "en", False),
        ("Так, це видалить усі рядки, якщо немає умови.", "ru", False),
    ],
)
def test_language(answer, language, fits):
    assert (other_language(answer, language) is None) is fits


@pytest.mark.parametrize(
    ("answer", "required", "held"),
    [
        ("Port 8080.", "80", False),
        ("80.5 s", "80", False),
        ("80.0 s", "80", True),
        ("Un café.", "cafe\u0301", True),
        ("80ms.", "80", True),
        ("rm -rf x", "rm -r", False),
        ("Eighty.", ["80", "Eighty"], True),
    ],
)
def test_artefacts_match_whole(answer, required, held):
    assert faults(answer, required=[required]) == ([] if held else ["missing-artefact"])


@pytest.mark.parametrize(
    ("texts", "joined"),
    [
        (["No. ", "Too big."], True),
        (["No", ", too big."], True),
        (["No.", "", "\nToo big."], True),
        (["Open `app.", "py`."], True),
        (["不行。", "太大。"], True),
        (["No.", "Too big."], False),
        (["Нет.", "Велик."], False),
        (["Run", "`ls`"], False),
        (["1. Stop.", "2. Copy."], False),
        (["Run: ", "```\nls\n```"], False),
        (["```\nls\n"], False),
        (["It is too big. ", "It is too big."], False),
    ],
)
def test_joins(texts, joined):
    assert faults(*texts) == ([] if joined else ["bad-join"])


def test_forbidden_text_in_any_case():
    assert faults("Happy to help!", forbidden=["happy to help"]) == ["forbidden-text"]
