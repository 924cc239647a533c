"""WebShop's demonstrator: it searches for the instruction, opens the first result, selects the options, and buys."""

from pix2act.browser.scripts import load_script
from pix2act.envs.base import Demonstrator, ExpertLabel
from pix2act.envs.page import PageEnvironment, create_script_demonstrator


async def get_label_for_control(env: PageEnvironment, text: str | None) -> ExpertLabel | None:
    """The next scroll towards, or the click on, the button, product link or option that reads `text`.

    With `text=None` the control is the search box. Returns None if the page has no such control.
    """
    await env.tab.call_function(
        "((wanted) => void (pix2act.shop.wanted = wanted))", text and " ".join(text.lower().split())
    )
    return await load_demonstrator("replay")(env)


def load_demonstrator(name: str) -> Demonstrator[PageEnvironment]:
    return create_script_demonstrator(load_script("demonstrator.js", __package__), name)
