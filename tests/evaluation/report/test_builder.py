import base64
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from support.agents import create_clicking_agent

from pix2act.actions import Candidate, Click, Done, Hover, Keys, RightClick, Scroll
from pix2act.cli import main
from pix2act.data.store import EpisodeStore
from pix2act.episodes import Episode, Observation, PolicyValueOutput, Step, Target
from pix2act.evaluation.outcomes import Outcome
from pix2act.evaluation.report import builder, episode_view
from pix2act.evaluation.report.builder import Report
from pix2act.search.decision import Decision
from pix2act.search.mcts import Edge

FRAME = Observation(np.random.default_rng(0).integers(0, 256, (88, 96, 3), np.uint8), header=24)
CLICK = Click(2, 3)


def create_episode(task="task", seed=0, reward=1.0, steps=1, action=CLICK):
    return Episode(task, seed, [Step(FRAME, action, Target(action))] * steps, reward, "greedy")


def render_html(report, tmp_path):
    report.write_html(tmp_path / "report.html")
    return (tmp_path / "report.html").read_text()


def test_worst_tasks_and_failures_come_first(tmp_path):
    report = Report("Title", task_count=2)
    for task, seed, reward in [("easy", 1, 1.0), ("hard", 2, 1.0), ("hard", 3, 0.7), ("hard", 4, None)]:
        report.add_episode(create_episode(task, seed, reward))
    verdicts = re.findall(r">(won|lost)</span> seed (\d)", render_html(report, tmp_path))
    assert verdicts == [("lost", "3"), ("lost", "4"), ("won", "2"), ("won", "1")]


def test_a_step_shows_its_frame_actions_value_visits_and_q(tmp_path):
    candidates = [Candidate(Click(5, 6), 0.625), Candidate(CLICK, 0.25), Candidate(Keys("Ada"), 0.125)]
    edges = [Edge(candidates[0], 3, 0.3), Edge(candidates[1], 13, 11.7), Edge(candidates[2])]
    report = Report("Title")
    report.add_episode(create_episode(), [Decision(PolicyValueOutput(candidates, 0.42), edges)])
    html = render_html(report, tmp_path)
    assert 'class="chosen" cx="20" cy="52"' in html and 'class="other" cx="44" cy="76"' in html  # below the header
    assert "value 0.42" in html
    for row in ("click 5 6<td>0.625<td>3<td>0.10", "click 2 3<td>0.250<td>13<td>0.90", "Ada<td>0.125<td>0<td>–"):
        assert row in html.replace("\n", "")
    image = Image.open(io.BytesIO(base64.b64decode(re.search('base64,([^"]+)', html)[1])))
    assert np.array_equal(image, FRAME.pixels)


def test_a_large_evaluation_encodes_and_keeps_only_a_few_episodes(tmp_path, monkeypatch):
    encoded = []
    monkeypatch.setattr(episode_view, "_encode_image", lambda frame: encoded.append(frame) or "")
    report = Report("Title", task_count=59)
    for index in range(5900):
        report.add_episode(create_episode(f"task {index // 100}", index, reward=1.0 if index % 100 < 90 else -1.0))
    html = render_html(report, tmp_path)
    assert len(encoded) == html.count('<details class="episode"') == 59 * 4
    assert len(re.findall(r"Left out: 7 failures,\s+89 wins\.", html)) == 59


def test_large_frames_and_long_episodes_are_bounded_too(tmp_path, monkeypatch):
    monkeypatch.setattr(builder, "_MAX_IMAGE_BYTES", 100_000)
    report = Report("Title")
    for seed in range(10):
        report.add_episode(create_episode(seed=seed, reward=-1.0, steps=300))
    html = render_html(report, tmp_path)
    assert html.count("<img") == episode_view.MAX_STEPS_SHOWN
    assert "50 left out" in html and 'alt="Step 300"' in html and "9 failures" in html
    assert "Steps 250 to 299 are left out" in html


def test_large_frames_are_lossless_unless_photographic():
    noise = np.random.default_rng(0).integers(0, 256, (720, 1280, 3), np.uint8)
    for pixels, expected_lossless in [(noise & 0x80, True), (noise, False)]:
        view = episode_view.create_episode_view(create_episode(), final_frame=Observation(pixels))
        image = Image.open(io.BytesIO(base64.b64decode(view["final_frame"]["picture"])))
        assert image.size == (1280, 720)
        assert np.array_equal(image, pixels) == expected_lossless


def test_reserved_views_count_against_the_limit_until_added():
    report = Report("Title")
    outcomes = [Outcome("task", seed, 1.0, 1) for seed in range(8)]
    assert [report.reserve_view(outcome) for outcome in outcomes[:3]] == [True] * 3
    report.add_episode(create_episode(seed=0))
    assert [report.reserve_view(outcome) for outcome in outcomes[3:]] == [True] * 3 + [False] * 2
    assert [report.can_show(outcome) for outcome in outcomes[1:]] == [True] * 5 + [False] * 2


def test_final_frame_counts_against_the_image_limit(monkeypatch):
    monkeypatch.setattr(builder, "_MAX_IMAGE_BYTES", 4 * 40_000)  # a quarter is for wins; FRAME takes 34,000 bytes
    for final_frame, expected_can_show in [(None, True), (FRAME, False)]:
        report = Report("Title")
        report.add_outcome(
            Outcome("task", 0, 1.0, 1), episode_view.create_episode_view(create_episode(), final_frame=final_frame)
        )
        assert report.can_show(Outcome("task", 1, 1.0, 1)) == expected_can_show


def test_a_trailing_step_without_an_action_is_the_last_frame(tmp_path):
    report = Report("Title", is_scored=False)
    report.add_episode(Episode("task", 0, [Step(FRAME, CLICK), Step(FRAME)], None, "greedy"))
    html = render_html(report, tmp_path)
    assert "2. <b>Last frame</b>" in html and "No last frame" not in html


def test_glossary_defines_the_figures_that_the_report_shows(tmp_path):
    def get_terms(report):
        return re.findall(r"<dt[^>]*>(.+)", render_html(report, tmp_path))

    candidate = Candidate(CLICK, 1.0)
    marks = ["Red", "Blue", "Green", "Last frame"]
    report = Report("Title", is_scored=False)
    report.add_episode(create_episode(), [Decision(PolicyValueOutput([candidate], 0.5))])
    assert get_terms(report) == ["Probability", "Value", *marks]

    report = Report("Title")
    report.add_episode(create_episode(), [Decision(PolicyValueOutput([candidate], 0.5), [Edge(candidate, 1, 0.5)])])
    scores = ["Raw reward", "Score", "Success rate", "Failures", "Errors"]
    assert get_terms(report) == [*scores, "Probability", "Value", "Visits", "Q", *marks]
    html = render_html(report, tmp_path)
    assert "at least 0.8." in html and "minus 1/30 " in html


def test_text_is_escaped_and_the_report_is_self_contained(tmp_path, run, browser):
    text = """</title></code><b id="markup">"{{ 7 * 7 }}' &amp;"""
    report = Report(text, notes=[text])
    report.add_episode(
        create_episode(text, action=Keys(text)), [Decision(PolicyValueOutput([Candidate(Keys(text), 1.0)], 0.0))]
    )
    report.add_outcome(Outcome(text, 1, error=text + "\ud83d"))
    assert not re.search(r'(src|href)="(?!data:|#)', render_html(report, tmp_path))
    tab = run(browser.open_tab((800, 600)))
    run(tab.open_url((tmp_path / "report.html").as_uri()))
    assert run(tab.evaluate_expression("document.querySelector('#markup')")) is None
    assert run(tab.evaluate_expression("document.body.innerText")).count(text) == 8
    assert run(tab.evaluate_expression("document.images[0].decode().then(() => document.images[0].naturalWidth)")) == 96
    run(tab.close())


def test_view_shows_stored_episodes_with_an_agents_candidates(tmp_path):
    with EpisodeStore(tmp_path / "run" / "demos").open_writer() as writer:
        writer.add_episode(Episode("task", 0, [Step(FRAME, Click(9, 1), Target(CLICK)), Step(FRAME)], None, "scripted"))
    main(["view", str(tmp_path / "run" / "demos")])
    html = (tmp_path / "run" / "demos" / "episodes.html").read_text()
    assert 'class="target" cx="20" cy="52"' in html and "no action" in html and "<th>candidate" not in html

    create_clicking_agent().save(tmp_path / "agent")
    (shard,) = tmp_path.rglob("*.arrow")
    main(["view", str(shard), f"--agent={tmp_path / 'agent'}", f"--out={tmp_path / 'a.html'}"])
    assert (tmp_path / "a.html").read_text().count("<th>candidate") == 2
    with pytest.raises(SystemExit, match=r"holds no episodes; try .*demos"):
        main(["view", str(tmp_path / "run")])
    with pytest.raises(SystemExit, match=r"config\.json is damaged or is not a shard"):
        main(["view", str(tmp_path / "agent" / "config.json")])


def test_a_longest_episode_shows_every_step_its_instruction_and_no_frame_after_done(tmp_path):
    actions = [Hover(2, 3), RightClick(2, 3), Scroll(0, -50), *[CLICK] * 197, Done()]
    episode = replace(create_episode(), steps=[Step(FRAME, action) for action in actions], instruction="Open <b>")
    report = Report("Title")
    report.add_outcome(Outcome.from_episode(episode), episode_view.create_episode_view(episode, final_frame=FRAME))
    html = render_html(report, tmp_path)
    assert html.count("<img") == 201 and "left out" not in html and "No last frame" not in html
    assert "Stop rate" not in html
    for markup in ('<circle class="chosen hover"', '<rect class="chosen"', "← scroll 0 -50", "✓ done"):
        assert html.count(markup) == 1
    assert "<bdi>Open &lt;b&gt;</bdi>" in html


def test_stop_rates_are_shown_and_explained(tmp_path):
    report, view = Report("Title"), episode_view.create_episode_view(create_episode())
    for seed, stopped in enumerate([True, True, False]):
        report.add_outcome(Outcome("task", seed, 1.0, 1, stopped=stopped), view)
    report.add_outcome(Outcome("task", 3, None, 1, stopped=False, stopped_early=True), view)
    report.add_outcome(Outcome("other", 0, 1.0, 1), view)
    html = render_html(report, tmp_path)
    assert "<b>50.0</b>stop rate" in html and "<dt>Stop rate" in html and "<dt>Early stops" in html
    assert re.search(r"<td>50\.0\s+<td>25\.0\s+<td>4", html) and re.search(r"<td>–\s+<td>–\s+<td>1", html)
    assert re.findall(r'stop-failure">([^<]+)', html) == ["stopped early", "did not stop"]
