# ruff: noqa: F811 (fixtures are imported)
"""A dialog's answer depends on its document's host. 127.0.0.2 and 127.0.0.3 stand for remote hosts."""

import pytest
from support.task_files import env_factory, site  # noqa: F401

CONFIRM = "<script>fetch(`SERVER/${confirm(1)}`)</script>"


@pytest.mark.parametrize(
    ("dialog_host", "embedding", "keys", "expected"),
    [
        ("127.0.0.2", "frame", {}, False),
        ("127.0.0.2", "frame", {"dialogs": "accept"}, True),
        ("127.0.0.2", "srcdoc", {"dialogs": "accept"}, True),
        ("127.0.0.2", "frame", {"safe_hosts": ["127.0.0.2"]}, True),
        ("127.0.0.2", "frame", {"safe_hosts": ["127.0.0.2"], "dialogs": "dismiss"}, False),
        ("127.0.0.3", "frame", {"dialogs": "accept"}, False),
        ("127.0.0.3", "srcdoc", {"dialogs": "accept"}, False),
        ("127.0.0.3", "navigation", {"dialogs": "accept"}, False),
        ("127.0.0.3", "navigation", {"safe_hosts": ["127.0.0.3"]}, True),
    ],
)
def test_a_confirm_is_accepted_only_from_an_allowed_host(env_factory, site, dialog_host, embedding, keys, expected):
    server = site({}, dialog_host)
    script = CONFIRM.replace("SERVER", server.url)
    server.pages["/"] = f'<iframe srcdoc="{script}"></iframe>' if embedding == "srcdoc" else script
    html = f"<script>location = '{server.url}/'</script>" if embedding == "navigation" else f"<iframe src={server.url}>"
    env_factory(url=site({"/": html}, "127.0.0.2").url, **keys).reset()
    assert {"/true", "/false"} & set(server.paths) == {f"/{str(expected).lower()}"}


def test_a_local_page_is_accepted_by_default(env_factory):
    assert env_factory("<script>answer = confirm()</script>").reset().evaluate_js("answer") is True
