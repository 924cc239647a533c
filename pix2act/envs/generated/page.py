"""The base class of environments whose pages are built with the component library in js/ui_*.js."""

from collections.abc import Sequence

from pix2act.actions import Grid
from pix2act.browser.chromium import Browser
from pix2act.browser.scripts import load_script
from pix2act.browser.server import serve_directory
from pix2act.envs.generated.themes import PAGE_DIRECTORY, choose_theme
from pix2act.envs.page import PageEnvironment

_LIBRARY_SCRIPTS = (  # in load order
    load_script("practice_text.js", "pix2act.envs.synthetic"),
    *(
        load_script(f"ui_{name}.js", __package__)
        for name in ("core", "frameworks", "theme", "components", "forms", "vocabulary", "text")
    ),
)


class GeneratedPageEnvironment(PageEnvironment):
    """Builds each seed's page in one document, which keeps its parsed style sheets and is never reloaded."""

    never_navigates = True

    def __init__(
        self, browser: Browser, viewport: tuple[int, int], scripts: Sequence[str] = (), uses_packages: bool = True
    ) -> None:
        """Without `uses_packages`, pages have procedural themes and built-in icons, and nothing is fetched."""
        super().__init__(browser, viewport, [*_LIBRARY_SCRIPTS, *scripts])
        self.uses_packages = uses_packages
        self._installed_assets: set[str] = set()

    async def set_viewport(self, width: int, height: int) -> None:
        """Takes effect at the next reset, and keeps the tab with its parsed style sheets."""
        self.grid = Grid.from_page_size(width, height)

    async def begin_page(self, seed: int) -> None:
        """Empties the document, seeds `pix2act.ui` and applies the theme of `seed`."""
        page, size = self.tab.page, (self.grid.width, self.grid.height)
        if page.viewport_size != {"width": size[0], "height": size[1]}:
            await self.tab.await_with_timeout(page.set_viewport_size({"width": size[0], "height": size[1]}))
        url = f"{serve_directory(PAGE_DIRECTORY)}/page.html"
        if page.url != url:
            await self.tab.open_url(url)
            self._installed_assets.clear()
        theme = choose_theme(seed, self.uses_packages)
        for function, assets in (("installStyleSheet", theme.style_sheets), ("installData", theme.data)):
            for key, read_asset in assets.items():
                if key not in self._installed_assets:
                    await self.tab.call_function(f"pix2act.ui.{function}", key, read_asset())
                    self._installed_assets.add(key)
        settings = {
            "seed": str(seed),  # seeds exceed JavaScript's exact integers
            "framework": theme.framework,
            "styleSheets": list(theme.style_sheets),
            "font": theme.font,
            "iconSet": theme.icon_set,
            "words": theme.words,
        }
        await self.tab.call_function("pix2act.ui.beginPage", settings)
