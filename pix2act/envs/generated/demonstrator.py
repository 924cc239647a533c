"""The scripted demonstrator for generated applications."""

from pix2act.browser.scripts import load_script
from pix2act.envs.base import ExpertLabel
from pix2act.envs.page import PageEnvironment
from pix2act.envs.synthetic.demonstrator import add_header_marks

_SOURCE = "\n".join(load_script(name, __package__) for name in ("app_scrolling.js", "app_demonstrator.js"))


async def get_expert_label(env: PageEnvironment) -> ExpertLabel | None:
    label = await env.query_demonstrator(_SOURCE, "app")
    return label and add_header_marks(label, env)
