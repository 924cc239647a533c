"""The built-in WebShop server, on loopback: the official page flow, element ids and reward, over a `Catalogue`.

It is stateless: every URL holds the goal's number and all the selections.
"""

import asyncio
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode

import jinja2
from aiohttp import web

from pix2act.envs.webshop.catalogue import Catalogue
from pix2act.envs.webshop.goals import Goal
from pix2act.envs.webshop.products import Product
from pix2act.envs.webshop.reward import compute_reward
from pix2act.system.event_loop import BackgroundLoop

RESULTS_PER_PAGE = 10
_TABS = ("Description", "Features", "Reviews", "Attributes")
_MAX_QUERY_CHARS = 512  # keeps URLs under the server's limit
_OPTION_PREFIX = "option:"


@dataclass(frozen=True)
class PageState:
    """The navigation state that a URL encodes."""

    goal: int
    query: str = ""
    page: int = 1
    asin: str = ""
    options: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_request(cls, request: web.Request) -> Self:
        params = request.query
        page = params.get("page", "1")
        if not (page.isdecimal() and len(page) < 9 and int(page)):
            raise web.HTTPBadRequest(text="page must be an integer >= 1")
        options = {
            name.removeprefix(_OPTION_PREFIX): value
            for name, value in params.items()
            if name.startswith(_OPTION_PREFIX)
        }
        return cls(int(request.match_info["goal"]), params.get("query", ""), int(page), params.get("asin", ""), options)

    def build_url(self, route: str, **changes: Any) -> str:
        state = replace(self, **changes)
        options = {_OPTION_PREFIX + name: value for name, value in state.options.items()}
        parameters = {"query": state.query, "page": state.page, "asin": state.asin, **options}
        return f"/{route}/fixed_{state.goal}?{urlencode(parameters)}"

    def build_option_url(self, name: str, value: str) -> str:
        return self.build_url("item_page", options=self.options | {name: value})


class _PageHandlers:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._templates = jinja2.Environment(
            loader=jinja2.PackageLoader("pix2act.envs.webshop"),
            autoescape=True,
            auto_reload=False,
            undefined=jinja2.StrictUndefined,
        )

    async def handle_search(self, request: web.Request) -> web.Response:
        state = PageState.from_request(request)
        if (query := (await request.post()).get("search_query")) is not None:
            raise web.HTTPFound(state.build_url("search_results", query=str(query)[:_MAX_QUERY_CHARS]))
        return self._render_page("search.html", state)

    async def handle_results(self, request: web.Request) -> web.Response:
        state = PageState.from_request(request)
        asins = await asyncio.to_thread(self._catalogue.search_products, state.query)  # slow on large catalogues
        page_asins = asins[(state.page - 1) * RESULTS_PER_PAGE :][:RESULTS_PER_PAGE]
        return self._render_page(
            "results.html", state, products=map(self._catalogue.find_product, page_asins), total=len(asins)
        )

    async def handle_item(self, request: web.Request) -> web.Response:
        state = PageState.from_request(request)
        return self._render_page("item.html", state, product=self._get_product(state), tabs=_TABS)

    async def handle_tab(self, request: web.Request) -> web.Response:
        state, name = PageState.from_request(request), request.match_info["tab"]
        product = self._get_product(state)
        texts = {"Description": [product.description], "Features": product.features, "Attributes": product.attributes}
        return self._render_page("tab.html", state, name=name, texts=texts.get(name, []))  # the data holds no reviews

    async def handle_done(self, request: web.Request) -> web.Response:
        state = PageState.from_request(request)
        reward = compute_reward(self._get_goal(state), self._get_product(state), state.options.values())
        return self._render_page("done.html", state, reward=reward)

    def _get_goal(self, state: PageState) -> Goal:
        if goal := self._catalogue.find_goal(state.goal):
            return goal
        raise web.HTTPNotFound(text="There is no such goal.")

    def _get_product(self, state: PageState) -> Product:
        product = self._catalogue.find_product(state.asin)
        if product and all(value in product.options.get(name, ()) for name, value in state.options.items()):
            return product
        raise web.HTTPNotFound(text="There is no such product, or it has no such option.")

    def _render_page(self, template: str, state: PageState, **values: Any) -> web.Response:
        html = self._templates.get_template(template).render(
            state=state, instruction=self._get_goal(state).instruction, **values
        )
        return web.Response(
            text=html, content_type="text/html", headers={"Content-Security-Policy": "default-src 'self'"}
        )


@cache
def serve_shop(catalogue: Catalogue) -> str:
    """The URL of a server that runs until the process exits. `/fixed_<i>` starts goal i."""
    return BackgroundLoop().run(_start_server(catalogue))


async def _start_server(catalogue: Catalogue) -> str:
    handlers, app = _PageHandlers(catalogue), web.Application()
    routes = {
        "": handlers.handle_search,
        "/search_results": handlers.handle_results,
        "/item_page": handlers.handle_item,
        f"/item_sub_page/{{tab:{'|'.join(_TABS)}}}": handlers.handle_tab,
        "/done": handlers.handle_done,
    }
    for route, handler in routes.items():
        app.router.add_route("*", route + "/fixed_{goal:[0-9]{1,12}}", handler)
    app.router.add_static("/static", Path(__file__).with_name("pages"))
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    return f"http://127.0.0.1:{runner.addresses[0][1]}"
