# ruff: noqa: F811 (fixtures are imported)
"""Nothing that repeats actions reaches another host. 127.0.0.2 stands for that host, so nothing leaves loopback."""

import pytest
from support.task_files import env_factory, site  # noqa: F401

from pix2act.collection.demonstration import run_demonstration
from pix2act.envs.registry import create_demonstrator
from pix2act.envs.replay import find_replay_difference
from pix2act.episodes import EpisodeKey
from pix2act.errors import Pix2ActError
from pix2act.search.mcts import SearchSettings
from pix2act.search.rollout import run_agent_episode

OTHER_HOST = "127.0.0.2"
CROSS_HOST_PAGE = """
<link rel=preconnect href="OTHER"><script src="OTHER/lib.js"></script><img src="OTHER/a.png">
<iframe src="OTHER/"></iframe><a href="OTHER/">Go there</a>
<script>
  const failure = (thing) => new Promise((resolve) => (thing.onerror = thing.onmessage = resolve));
  const inWorker = `fetch("OTHER/").finally(() => postMessage(0))`;
  navigator.sendBeacon("OTHER/");
  const tried = Promise.allSettled([
    fetch("OTHER/"),
    fetch("LOCAL/to/OTHER/"),
    failure(new WebSocket("OTHER/".replace("http", "ws"))),
    failure(new Worker(URL.createObjectURL(new Blob([inWorker])))),
  ]);
</script>"""


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_local_page_reaches_another_host_only_if_it_is_listed(env_factory, site, is_listed):
    local, other = site({}), site({"/": "There"}, OTHER_HOST)
    html = CROSS_HOST_PAGE.replace("OTHER", other.url).replace("LOCAL", local.url)
    page = env_factory(html, safe_hosts=[OTHER_HOST] * is_listed).reset()
    page.env.require_safe_to_repeat()
    page.evaluate_js("tried.then(() => null)")
    assert page.evaluate_js("typeof RTCPeerConnection") == "undefined"
    page.click_element("a")
    assert local.connections
    assert (other.connections > 0, page.read_text() == "There") == (is_listed, is_listed)
    assert page.env.tab.requests.blocked_hosts == (set() if is_listed else {OTHER_HOST})


def test_a_local_address_cannot_redirect_to_another_host(env_factory, site):
    other = site({"/": "There"}, OTHER_HOST)
    with pytest.raises(Pix2ActError, match=f"url: .*not in safe_hosts: {OTHER_HOST}"):
        env_factory(url=f"{site({}).url}/to/{other.url}/").reset()
    assert other.connections == 0


def test_a_page_on_another_host_is_run_but_not_searched_until_it_is_listed(env_factory, site, run):
    other = site({"/": "<button onclick='outcome = true'>Buy</button>"}, OTHER_HOST)
    keys = {"url": f"{other.url}/", "expert_js": "document.querySelector('button')"}
    page = env_factory(**keys)
    key, expert = EpisodeKey(page.task, 0), create_demonstrator(page.task)
    for coroutine in (
        run_agent_episode(page.env, key, evaluator=None, search=SearchSettings()),
        run_demonstration(page.env, key, expert, noise_probability=0.1),
        find_replay_difference(page.env, page.task),
    ):
        with pytest.raises(Pix2ActError, match=rf"task.yaml: url: .*add `safe_hosts: \[{OTHER_HOST}\]`"):
            run(coroutine)
    assert other.connections == 0
    assert run(run_demonstration(page.env, key, expert)).won
    assert run(
        run_demonstration(env_factory(**keys, safe_hosts=[OTHER_HOST]).env, key, expert, noise_probability=0.1)
    ).won
