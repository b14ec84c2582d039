import datetime

import pytest

from bve_core.providers.params import check_params


@pytest.mark.parametrize(
    ("params", "said"),
    [
        ({"model": "other"}, "replace the model"),
        ({"extra_body": {"models": ["other"]}}, "replace the model"),
        ({"messages": []}, "template"),
        ({"system": "Be brief."}, "system prompt"),
        ({"stream": True}, "stream"),
        ({"n": 3}, "vote"),
        ({"n_predict": 9}, "Write max_tokens"),
        ({"max_tokens": "many"}, "whole number"),
        ({"max_tokens": 0}, "whole number"),
        ({"max_tokens": 5, "max_completion_tokens": 6}, "Keep one"),
        ({"api_key": "hunter2"}, "hold a key"),
        ({"extra_headers": {"Authorization": "Bearer hunter2"}}, "hold a key"),
        ({"user": "hunter2-of-the-desk"}, "hold a key"),
        ({"tags": [{"note": "sk-hunter2hunter2hunter2"}]}, "hold a key"),
        ({"since": datetime.date(2020, 1, 1)}, "JSON"),
        ({"top_p": float("nan")}, "JSON"),
    ],
)
def test_params_that_would_change_the_trial_or_store_a_key_are_refused(monkeypatch, params, said):
    monkeypatch.setenv("DESK_API_KEY", "hunter2-of-the-desk")
    with pytest.raises(ValueError, match=said) as refusal:
        check_params(params)
    assert "hunter2" not in str(refusal.value)


def test_params_that_only_look_like_those_pass():
    schema = {"properties": {"password": {"type": "string"}, "model": {"type": "string"}}}
    params = {"n": 1, "stream": False, "prompt_cache_key": "a", "max_tokens": 9, "json_schema": schema}
    assert check_params(params) is None
