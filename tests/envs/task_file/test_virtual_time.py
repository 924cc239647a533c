# ruff: noqa: F811 (fixtures are imported)
"""Timers, animations and the date on a user's page follow its virtual clock."""

import time

import pytest
from PIL import Image
from support.task_files import env_factory, site  # noqa: F401

RED = [255, 0, 0]
BOX = "width: 40px; height: 40px; background: red"


@pytest.mark.parametrize(
    "html",
    [
        "<img src=flicks.gif>",
        "<progress></progress>",
        "<svg><rect width=9 height=9><animate attributeName=x from=0 to=200 dur=1.3s repeatCount=indefinite /></svg>",
        f"""<div><template shadowrootmode=open><div><template shadowrootmode=open>
          <style>@keyframes turn {{ to {{ rotate: 1turn }} }}</style>
          <p style="{BOX}; animation: turn 1s linear infinite"></template></div></template></div>""",
        "<p>Held</p><script>document.querySelector('p').animate({ opacity: [1, 0] }, 500).playbackRate = 0</script>",
        """<iframe srcdoc="<body>Inside<script>
          document.body.animate({ marginLeft: [0, '200px'] }, { duration: 777, iterations: Infinity })
        </script>"></iframe>""",
        f"<style>@keyframes grow {{ to {{ width: 300px }} }}</style><p style='{BOX}; animation: grow 3s linear'>",
        "<marquee behavior=alternate>To and fro</marquee>",
    ],
    ids=["gif", "progress bar", "svg", "shadow root", "held animation", "frame", "long animation", "marquee"],
)
def test_a_frame_does_not_depend_on_when_it_is_taken(env_factory, tmp_path, html):
    first, *rest = (Image.new("RGB", (30, 30), (shade, 0, 0)) for shade in range(0, 250, 5))
    first.save(tmp_path / "flicks.gif", append_images=rest, duration=20, loop=0)
    page, digests = env_factory(html), set()
    for delay_seconds in (0, 0.3):
        page.reset()
        time.sleep(delay_seconds)
        digests.add(page.observe().digest)
    assert len(digests) == 1


def test_a_transition_in_a_shadow_root_ends_within_its_step(env_factory):
    html = f"""<div id=host></div><script>
      const root = host.attachShadow({{ mode: "closed" }});
      root.innerHTML = '<p style="{BOX}; transition: width 0.9s">';
      onclick = () => (root.firstChild.style.width = "300px");
    </script>"""
    page = env_factory(html).reset()
    page.step("click 1 1")
    assert page.observe().pixels[30, 290].tolist() == RED


def test_a_message_that_fades_after_a_while_is_seen_until_then(env_factory):
    html = f"""<style>@keyframes fade {{ to {{ opacity: 0 }} }}</style>
    <p id=message hidden style="{BOX}; animation: fade 0.3s 2.5s forwards"></p>
    <script>onclick = () => (message.hidden = false)</script>"""
    page, seen = env_factory(html).reset(), []
    for _ in range(3):
        page.step("click 20 20")
        seen.append(page.observe().pixels[30, 30].tolist() == RED)
    assert seen == [True, True, False]


@pytest.mark.parametrize(
    "start",
    [
        "box.ontransitionend = next; box.style.opacity = 0",
        """const row = document.body.appendChild(box.cloneNode());
          row.ontransitionend = next;
          requestAnimationFrame(() => requestAnimationFrame(() => (row.style.opacity = 0)))""",
        "box.animate({ opacity: 0 }, 200).finished.then(next); box.remove()",
        "Object.assign(new Animation(new KeyframeEffect(null, null, 200)), { onfinish: next }).play()",
        "Object.assign(box.animate({ opacity: 0 }, 200), { onfinish: next, startTime: performance.now() + 9000 })",
        """new IntersectionObserver(([entry]) => entry.isIntersecting || next()).observe(box);
          setTimeout(() => (box.hidden = true), 200)""",
    ],
    ids=["transition", "new element", "removed element", "no element", "own start time", "observer"],
)
def test_the_clock_resumes_after_an_awaited_event(env_factory, start):
    html = f"""<p id=box style="{BOX}; transition: opacity 0.2s"></p><script>
      const next = () => setTimeout(() => (outcome = true), 300);
      onclick = () => {{ {start} }};
    </script>"""
    assert env_factory(html).reset().step("click 20 20") == 1


RENDERS_IN_TASKS = """<script>
  const { port1, port2 } = new MessageChannel();
  const [renders, host] = [[], top];
  port1.onmessage = () => renders.push(performance.now()) < %s && requestAnimationFrame(() => port2.postMessage(0));
  host.onclick = () => port2.postMessage(0);
  host.rendered = renders;
</script>"""


@pytest.mark.parametrize("wrapper", ["%s", '<iframe srcdoc="%s"></iframe>'], ids=["page", "frame"])
def test_timers_and_rendering_alternate_within_a_step(env_factory, wrapper):
    page = env_factory(wrapper % RENDERS_IN_TASKS % 5).reset()
    page.step("click 35 25")
    first, *later = page.evaluate_js("rendered")
    assert [time - first for time in later] == [20, 40, 60, 80]


def test_clock_pauses_per_step_are_bounded(env_factory):
    page = env_factory(RENDERS_IN_TASKS % "Infinity").reset()
    page.step("click 35 25")
    assert page.evaluate_js("[rendered.length, performance.now()]") == [22, 2000]


def test_an_iframe_that_removes_itself_does_not_hang_a_step(env_factory):
    inside = "top.onclick = () => setInterval(() => frameElement.remove(), 50)"
    html = f"""<iframe srcdoc="<script>{inside}</script>"></iframe>
    <script>addEventListener("click", () => setTimeout(() => (outcome = !frames.length), 500))</script>"""
    assert env_factory(html).reset().step("click 35 25") == 1


def test_an_animation_in_a_cross_origin_iframe_follows_the_clock(env_factory, site):
    other = site(
        {
            "/": "<style>@keyframes in { from { opacity: 0 } } body { animation: in 1.5s step-end }</style>"
            "<p style='height: 200px; background: red'>"
        }
    )
    page = env_factory(f"<iframe src='{other.url}/'></iframe>").reset()
    assert page.observe().pixels[100, 100].tolist() != RED
    page.step("key Tab")
    assert page.observe().pixels[100, 100].tolist() == RED


def test_a_scroll_driven_animation_follows_the_scroll_offset(env_factory):
    html = """<style>@keyframes in { from { opacity: 0 } }</style>
    <body style="margin: 0; height: 640px; animation: in linear; animation-timeline: scroll()">"""
    page = env_factory(html).reset()
    page.step("scroll 100")
    assert page.evaluate_js("getComputedStyle(document.body).opacity") == "0.25"


def test_a_loop_that_waits_for_the_time_ends(env_factory):
    html = "<script>onclick = () => { for (const end = Date.now() + 1500; Date.now() < end; ); }</script>"
    page = env_factory(html).reset()
    page.step("click 5 5")
    assert page.evaluate_js("performance.now()") == 3500


@pytest.mark.parametrize("argument", ["update", "{ update, types: ['slide'] }"])
def test_a_view_transition_makes_its_change_within_its_step(env_factory, argument):
    html = f"""<script>
      const update = async () => {{
        await new Promise((resolve) => setTimeout(resolve, 200));
        document.bgColor = "red";
      }};
      onclick = () => document.startViewTransition({argument}).finished.then(() => (outcome = document.bgColor > ""));
    </script>"""
    page = env_factory(html).reset()
    assert page.step("click 1 1") == 1
    assert page.observe().pixels[30, 30].tolist() == RED


def test_the_caret_stays_still_on_a_page_that_adopts_style_sheets_of_its_own(env_factory):
    html = """<input><script>
      const sheet = new CSSStyleSheet();
      sheet.replaceSync("input { color: red }");
      document.adoptedStyleSheets = [sheet];
    </script>"""
    page = env_factory(html).reset()
    page.evaluate_js("void (style = getComputedStyle(document.querySelector('input')))")
    assert page.evaluate_js("[style.color, style.caretAnimation]") == ["rgb(255, 0, 0)", "manual"]


def test_all_time_apis_agree(env_factory):
    html = """<script>onclick = (event) => {
      const hours = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "medium", timeZone: "Asia/Tokyo" });
      times = [
        new Date().toISOString(),
        new Date(performance.timeOrigin + event.timeStamp).toISOString(),
        new Date(performance.timeOrigin + document.timeline.currentTime).toISOString(),
        Temporal.Now.instant().toString(),
        Temporal.Now.plainDateTimeISO("Asia/Tokyo").toString(),
        hours.format(),
        hours.formatToParts().map((part) => part.value).join(""),
        hours.format(0),
      ];
      requestIdleCallback((idle) => {
        while (idle.timeRemaining());
        times.push(performance.now());
      });
      cancelIdleCallback(requestIdleCallback(() => times.push("cancelled")));
    }</script>"""
    page = env_factory(html).reset()
    page.step("click 1 1")
    assert page.evaluate_js("times") == [
        *["2024-01-15T12:00:01.000Z"] * 3,
        "2024-01-15T12:00:01Z",
        "2024-01-15T21:00:01",
        *["2024-01-15 21:00:01"] * 2,
        "1970-01-01 09:00:00",
        1016,
    ]
