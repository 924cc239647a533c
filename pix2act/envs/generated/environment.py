"""The environment of the task family `app`."""

import random
from collections.abc import Sequence

from pix2act.browser.chromium import Browser
from pix2act.browser.scripts import load_script
from pix2act.envs.generated.app_forms import PASSWORD_PLACEHOLDER, PlanContext
from pix2act.envs.generated.app_plan import create_plan
from pix2act.envs.generated.app_task import MIN_VIEWPORT, parse_app_task
from pix2act.envs.generated.page import GeneratedPageEnvironment
from pix2act.envs.secrets import Secrets

_SCRIPTS = (
    load_script("user_select.js", "pix2act.envs.task_file"),  # drop-downs look as they do on users' pages
    *(load_script(f"app_{name}.js", __package__) for name in ("core", "forms", "records", "pages")),
)


class AppEnvironment(GeneratedPageEnvironment):
    """Builds each seed's application in one document that is never reloaded."""

    def __init__(self, browser: Browser, uses_packages: bool = True) -> None:
        super().__init__(browser, MIN_VIEWPORT, _SCRIPTS, uses_packages=uses_packages)

    async def start_episode(self, task: str, seed: int) -> None:
        await self.set_viewport(*parse_app_task(task).select_viewport(seed))
        await self.begin_page(seed)
        job = parse_app_task(task).select_job(seed)
        vocabulary = await self.tab.call_function("pix2act.app.createVocabulary")
        context = PlanContext(random.Random(f"{job} {seed}"), self.grid.width, self.grid.height, vocabulary)
        application, self.instruction = create_plan(context, job)
        self.secrets = Secrets()
        for field in (application["login"] or {}).get("fields", ()):
            if field.get("typedText") == PASSWORD_PLACEHOLDER:
                self.secrets.add_value("password", field["expected"])
        await self.tab.call_function("pix2act.app.begin", application)

    async def read_success_marks(self) -> Sequence[Sequence[int]]:
        return await self.tab.call_function("pix2act.app.readSuccessMarks")
