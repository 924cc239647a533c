import re

import pytest
from support.agents import create_clicking_agent

from pix2act import diagnostics
from pix2act.cli import main


def parse_statuses(output):
    return {name: status for status, name in re.findall(r"^(\w+) +(\w+)", output, re.MULTILINE)}


def test_a_working_machine_passes_even_if_it_renders_differently(tmp_path, capsys):
    create_clicking_agent(fingerprints=["chromium 1.0; fonts 00000000"]).save(tmp_path)
    main(["doctor", f"--agent={tmp_path}"])
    output = capsys.readouterr().out
    statuses = parse_statuses(output)
    assert list(statuses) == ["browser", "sandbox", "fonts", "scripts", "device", "precision", "agent", "rendering"]
    assert (statuses["browser"], statuses["agent"], statuses["rendering"]) == ("ok", "ok", "warning")
    assert "fonts 00000000 in training" in output
    assert output.count("Remedy:") == list(statuses.values()).count("warning")


@pytest.mark.parametrize(
    ("fingerprint", "expected_text"),
    [
        ("chromium 2; fonts a", "as in training"),
        ("chromium 3; fonts a", "chromium 3 here and chromium 1 and chromium 2 in training"),
        ("chromium 2; fonts b", "fonts b here, fonts a in training"),
    ],
)
def test_the_mismatch_is_named(tmp_path, monkeypatch, capsys, fingerprint, expected_text):
    async def probe_browser():
        return fingerprint, True

    monkeypatch.setattr(diagnostics, "_probe_browser", probe_browser)
    monkeypatch.setitem(diagnostics._FONT_PACKAGES, "No Such Family", "fonts-absent")
    create_clicking_agent(fingerprints=["chromium 1; fonts a", "chromium 2; fonts a"]).save(tmp_path)
    main(["doctor", f"--agent={tmp_path}"])
    output = capsys.readouterr().out
    assert expected_text in output and "No Such Family" in output


def test_every_check_runs_and_failures_set_the_exit_status(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PIX2ACT_BROWSER", str(tmp_path / "absent"))
    with pytest.raises(SystemExit, match=r"failed checks: browser, agent$"):
        main(["doctor", f"--agent={tmp_path}"])
    assert parse_statuses(capsys.readouterr().out)["precision"] == "ok"


def test_a_script_without_a_font_is_a_warning(monkeypatch):
    assert diagnostics._check_scripts().status == "ok"
    monkeypatch.setitem(diagnostics._SCRIPT_SAMPLES, "private use", "\U0010fffd")
    result = diagnostics._check_scripts()
    assert (result.status, result.message) == ("warning", "no font for instructions in private use")
