import pytest

from bve_core.mismatch.by_name import read_by_name
from bve_core.mismatch.reading import Reasoning
from bve_core.records import Labels

REFUNDS = Labels(names=("approve", "deny", "escalate"), aliases={"refuse": "deny"})
MAIL = Labels(names=("spam", "not_spam"))
YES_NO = Labels(names=("yes", "no"))
STARS = Labels(names=("1", "2", "3"))
RUSSIAN = Labels(names=("одобрить", "отклонить"))


@pytest.mark.parametrize(
    ("labels", "text", "supports"),
    [
        (REFUNDS, "The receipt is valid, so we should approve the refund.", ("approve",)),
        (REFUNDS, "This claim should be denied.", ("deny",)),
        (REFUNDS, "I recommend escalating to a manager.", ("escalate",)),
        (REFUNDS, "Too old. Refuse it.", ("deny",)),
        (REFUNDS, "**Verdict:** Escalate", ("escalate",)),
        (REFUNDS, "The window has closed; deny the request.", ("deny",)),
        (REFUNDS, "Deny because the item is used.", ("deny",)),
        (REFUNDS, "We should not approve this.", ("deny", "escalate")),
        (REFUNDS, "I don't think we should approve.", ("deny", "escalate")),
        (REFUNDS, "We cannot approve the claim.", ("deny", "escalate")),
        (REFUNDS, "Do not approve it. Escalate.", ("escalate",)),
        (REFUNDS, "We should deny rather than escalate.", ("deny",)),
        (REFUNDS, "I would approve if there were a receipt.", ()),
        (REFUNDS, "I would approve the refund if there were a receipt.", ()),
        (REFUNDS, "If it were unused I would approve, but it is worn, so deny.", ("deny",)),
        (REFUNDS, "The customer asks us to approve the refund.", ()),
        (REFUNDS, "An earlier refund was approved in May.", ()),
        (REFUNDS, "Should we approve or deny?", ()),
        (MAIL, "This is not spam.", ("not_spam",)),
        (MAIL, "I would classify the message as spam.", ("spam",)),
        (MAIL, "The message is spam.", ("spam",)),
        (MAIL, "It should not be marked as spam.", ("not_spam",)),
        (MAIL, "It mentions a spam filter.", ()),
        (YES_NO, "So no evidence is given.", ()),
        (YES_NO, "The answer is no.", ("no",)),
        (STARS, "It lists 3 faults. Verdict: 1", ("1",)),
        (STARS, "1. The room was clean.\n2. The staff were kind.", ()),
        (RUSSIAN, "Чека нет. Рекомендую отклонить.", ("отклонить",)),
    ],
)
def test_reads_only_stated_recommendations(labels, text, supports):
    reading = read_by_name(Reasoning(text, {}, labels))
    assert reading.supports == supports
    assert set(reading.against) == (set(labels.names) - set(supports) if supports else set())
    assert all(flag.quote in text for flag in reading.against.values())


def test_a_check_that_answers_its_own_question_recommends_nothing():
    assert read_by_name(Reasoning("", {"receipt": "Yes."}, YES_NO)).supports == ()


def test_labels_may_hold_any_characters():
    labels = Labels(names=("a/b*", "?", "c++", "c", "x, y", "hold (legal)"))
    assert read_by_name(Reasoning("Verdict: c++", {}, labels)).supports == ()
