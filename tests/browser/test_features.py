import psutil

from pix2act.browser import features as chromium_features
from pix2act.browser.chromium import Browser, find_browser


async def read_feature_lists(chromium):
    """For each feature flag, the set of names in each of its occurrences on the browser process's command line."""
    session = await chromium.new_browser_cdp_session()
    processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    (process_id,) = (process["id"] for process in processes if process["type"] == "browser")
    arguments = " ".join(psutil.Process(process_id).cmdline()).split()
    return [
        [set(argument.removeprefix(flag).split(",")) - {""} for argument in arguments if argument.startswith(flag)]
        for flag in ("--disable-features=", "--enable-features=")
    ]


def test_the_browser_process_has_playwrights_features_merged_with_ours(run, browser):
    async def read_default_feature_lists():
        async with await browser._playwright.chromium.launch(executable_path=find_browser()) as chromium:
            return await read_feature_lists(chromium)

    default_disabled, default_enabled = run(read_default_feature_lists())
    disabled, enabled = run(read_feature_lists(browser._chromium))
    assert "HttpsUpgrades" in disabled[-1]
    assert disabled[-1] >= default_disabled[-1] | {"RenderDocument", "BoundaryEventDispatchTracksNodeRemoval"}
    assert enabled[-1] == default_enabled[-1] - {"CDPScreenshotNewSurface"}
    assert (len(disabled), len(enabled)) == (len(default_disabled), len(default_enabled))


def test_the_browser_starts_with_a_warning_if_playwrights_list_is_unreadable(run, monkeypatch):
    async def read_unknown_format(_):
        return "BrowserType.launch: failed"

    async def read_disabled_features():
        async with Browser() as browser:
            return (await read_feature_lists(browser._chromium))[0][-1]

    warnings = []
    monkeypatch.setattr(chromium_features, "_read_default_command_line", read_unknown_format)
    monkeypatch.setattr(chromium_features.log, "warning", lambda *arguments: warnings.append(arguments))
    assert "RenderDocument" in run(read_disabled_features())
    assert len(warnings) == 1
