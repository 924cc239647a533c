"""Serves the recorder's page on loopback. One WebSocket carries frames out and input events in."""

import asyncio
import base64
import contextlib
import json
import secrets
from collections import Counter
from collections.abc import AsyncIterator
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from pix2act.actions import POINTER_TYPES, InvalidActionError, Scroll, parse_action
from pix2act.browser.scripts import load_script
from pix2act.collection.recorder.playback import Playback
from pix2act.collection.recorder.recorder import Recorder
from pix2act.episodes import is_win
from pix2act.errors import PageError, Pix2ActError, add_error_context
from pix2act.imaging.png import encode_png

_POINTER_TYPES = {action_type.verb: action_type for action_type in POINTER_TYPES}
_INPUT_TYPES = (*_POINTER_TYPES, "scroll", "action", "paste", "text", "repeat_backspace")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class RecorderServer:
    """Controls a `Recorder`. Its URL contains a random token, which keeps out other sites and other users."""

    def __init__(self, recorder: Recorder, playback: Playback | None = None) -> None:
        self._recorder = recorder
        self._playback = playback
        self._token = secrets.token_urlsafe(24)
        self._sockets: set[web.WebSocketResponse] = set()
        self._messages: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
        self._state: dict[str, Any] = {}

    @contextlib.asynccontextmanager
    async def start_listening(self, port: int = 0) -> AsyncIterator[str]:
        """Starts the first episode, and yields the page's URL."""
        await self._recorder.start_episode()
        await self._broadcast_state()
        app = web.Application(middlewares=[self._authorize_request])
        app.router.add_get("/{secret}/", self._serve_page)
        app.router.add_get(r"/{secret}/{script:(?:key_actions|playback|recorder)\.js}", self._serve_script)
        app.router.add_get("/{secret}/socket", self._serve_socket)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            with add_error_context(f"cannot listen on port {port}", (OSError, OverflowError)):
                await web.TCPSite(runner, "127.0.0.1", port).start()
            yield f"http://127.0.0.1:{runner.addresses[0][1]}/{self._token}/"
        finally:
            await asyncio.gather(*(socket.close() for socket in list(self._sockets)))
            await runner.cleanup()

    async def handle_messages(self) -> None:
        """Handles the page's messages in order, until the user presses Finish and every episode is saved."""
        recorder, archive = self._recorder, self._recorder.archive
        try:
            while True:
                if self._playback and await self._playback.update_proposal():
                    await self._broadcast_state(self._state["notice"])
                message = await self._receive_message()
                if message.get("type") == "finish":
                    self._pause_agent()
                    archive.save_pending()
                    if not archive.unsaved:
                        return
                    await self._broadcast_state("Not finished: there are unsaved episodes. Ctrl-C quits without them.")
                    continue
                notice = await self._handle_message(message)
                if recorder.is_done:
                    notice = await self._save_episode()
                    if notice or archive.unsaved or not is_win(recorder.reward):
                        self._pause_agent()  # so that the user sees what went wrong
                    await recorder.start_episode()
                await self._broadcast_state(notice)
        finally:
            archive.save_pending()
            await self._broadcast_state()  # the page reports the final counts when its socket closes

    async def _receive_message(self) -> dict[str, Any]:
        """The page's next message. While the agent plays, a timeout approves its proposal if a page is open."""
        if not self._playback:
            return await self._messages.get()
        try:
            async with asyncio.timeout(self._playback.get_remaining_seconds()):
                return await self._messages.get()
        except TimeoutError:
            if self._sockets and self._messages.empty():
                return {"type": "approve", "proposalId": self._playback.proposal_id}
            return {"type": "pause"}

    def _pause_agent(self) -> None:
        if self._playback:
            self._playback.pause()

    async def _save_episode(self) -> str:
        try:
            if is_win(self._recorder.reward):
                await self._broadcast_state("Checking the win…")
        finally:
            notice = await self._recorder.save_episode()
        return notice

    async def _handle_message(self, message: dict[str, Any]) -> str:
        """Returns a notice for the user, or ""."""
        archive = self._recorder.archive
        try:
            match message:
                case {"type": "take_back", "latestSeed": int(seed)}:
                    archive.delete_latest(seed)
                case {"type": "undo_delete"}:
                    archive.undo_delete()
                case {"type": "retry_save"}:
                    archive.save_pending()
        except Pix2ActError as error:
            return str(error)
        try:
            if self._playback and (notice := await self._dispatch_playback(self._playback, message)):
                return notice
            await self._dispatch_input(message)
        except InvalidActionError as error:
            self._pause_agent()
            return str(error)
        except PageError as error:
            self._pause_agent()
            if self._recorder.reward is not None:
                return ""  # the episode ended before the error, and is saved next
            notice = f"That episode was dropped: {self._recorder.secrets.redact_text(str(error))}"
            await self._recorder.start_episode()
            return notice
        return ""

    async def _dispatch_playback(self, playback: Playback, message: dict[str, Any]) -> str:
        """Returns a notice if `message` must not reach the page, or ""."""
        match message:
            case {"type": "pause" | "discard"}:
                playback.pause()
            case {"type": "play" | "propose" as kind}:
                await playback.hand_back(play=kind == "play")
            case {"type": "approve" | "step" as kind, "proposalId": int(proposal_id)}:
                if kind == "step":
                    playback.pause()
                await playback.accept_proposal(proposal_id)
            case {"type": kind} if kind in _INPUT_TYPES:
                playback.pause()
                # Input that was meant for an earlier frame would be a wrong target on this one.
                if message.get("agentActionCount") != playback.action_count:
                    return "The agent acted just before your input, which was ignored. It is paused now."
                if message.get("seed") == self._recorder.seed:
                    playback.take_over()
        return ""

    async def _dispatch_input(self, message: dict[str, Any]) -> None:
        recorder = self._recorder
        match message:
            case {"seed": seed} if seed != recorder.seed:
                pass  # meant for an episode that has ended since
            case {"type": "discard"}:
                await recorder.start_episode()
            case {"type": str(verb), "x": int(x), "y": int(y)} if verb in _POINTER_TYPES:
                await recorder.apply_pointer_action(_POINTER_TYPES[verb], x, y)
            case {"type": "scroll", "dy": int(dy), "dx": int(dx), "x": int(x), "y": int(y)}:
                await recorder.scroll_at(Scroll(dy, dx), x, y)
            case {"type": "action", "text": str(text)}:
                await recorder.apply_action(parse_action(text))
            case {"type": "paste", "text": str(text)}:
                await recorder.paste_text(text)
            case {"type": "text", "text": str(text)}:
                await recorder.type_text(text)
            case {"type": "repeat_backspace"}:
                await recorder.repeat_backspace()

    async def _broadcast_state(self, notice: str = "") -> None:
        recorder, archive = self._recorder, self._recorder.archive
        latest = archive.saved[-1] if archive.saved else None
        self._state = {
            "task": recorder.task,
            "seed": recorder.seed,
            "frame": "data:image/png;base64," + base64.b64encode(encode_png(recorder.frame.pixels)).decode(),
            "header": recorder.frame.header,
            "actions": list(map(str, recorder.get_actions())),
            "maxSteps": recorder.max_steps,
            "outcomeCounts": Counter(episode.outcome for episode in archive.saved),
            "latest": latest and {"seed": latest.seed, "reward": latest.reward, "outcome": latest.outcome},
            "canDelete": archive.get_deletable_episode() is not None,
            "deletedCount": len(archive.deleted),
            "unsavedCount": len(archive.unsaved),
            "saveError": archive.save_error,
            "secretsHint": recorder.password_names.format_hint(),
            "playback": self._playback and self._playback.get_state(),
            "notice": notice,
        }
        for socket in list(self._sockets):
            with contextlib.suppress(ConnectionError):
                await socket.send_json(self._state)

    @web.middleware
    async def _authorize_request(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """An SSH tunnel may change the port, so the origin is compared with the address that the browser used."""
        has_token = secrets.compare_digest(request.match_info.get("secret", "").encode(), self._token.encode())
        is_same_origin = urlsplit(request.headers.get("Origin", f"//{request.host}")).netloc == request.host
        if not (has_token and is_same_origin):
            raise web.HTTPForbidden(text="Open the whole address that `pix2act record` printed.")
        return await handler(request)

    async def _serve_page(self, request: web.Request) -> web.Response:
        page = (files(__package__) / "templates" / "recorder.html").read_text(encoding="utf-8")
        return web.Response(text=page, content_type="text/html", headers=_HEADERS)

    async def _serve_script(self, request: web.Request) -> web.Response:
        script = load_script(request.match_info["script"], __package__)
        return web.Response(text=script, content_type="text/javascript")

    async def _serve_socket(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(timeout=1, compress=False)
        await socket.prepare(request)
        self._sockets.add(socket)
        try:
            await socket.send_json(self._state)
            async for message in socket:
                with contextlib.suppress(ValueError, TypeError):
                    self._messages.put_nowait(dict(json.loads(message.data)))
        finally:
            self._sockets.discard(socket)
        return socket
