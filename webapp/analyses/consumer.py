"""The socket. It sends what the database has and the client has not seen, when rung or on a timer."""

import asyncio
import logging
import re
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer

from webapp.accounts.access import socket_user, still_allowed
from webapp.analyses.models import Analysis
from webapp.analyses.results import messages_after
from webapp.jobs.doorbells import watchers_of

logger = logging.getLogger(__name__)

POLL_S = 0.25
POLL_WITH_DOORBELL_S = 2.0
ENDED, ACCESS_ENDED, SERVER_ERROR = 1000, 4404, 4500


class AnalysisConsumer(AsyncJsonWebsocketConsumer):  # type: ignore[misc]
    sender: asyncio.Task[None] | None = None

    async def __call__(self, *arguments: Any) -> None:
        try:
            await super().__call__(*arguments)
        finally:
            if self.sender:
                self.sender.cancel()

    async def connect(self) -> None:
        user = await database_sync_to_async(socket_user)(self.scope)
        if user is None:
            return await self._refuse(404)
        self.user = user
        self.visible = Analysis.objects.visible_to(user).filter(pk=self.scope["url_route"]["kwargs"]["analysis_id"])
        analysis = await self._read()
        if analysis is None:
            return await self._refuse(404)
        after = parse_qs(self.scope["query_string"].decode("latin-1")).get("after", ["0"])[0]
        if not re.fullmatch(r"[0-9]{1,9}", after):
            return await self._refuse(400)
        self.rung = asyncio.Event()
        if self.channel_layer:
            self.groups = [watchers_of(analysis.job_id)]  # Channels leaves these on disconnecting
            await self.channel_layer.group_add(self.groups[0], self.channel_name)
        await self.accept()
        self.sender = asyncio.create_task(self._send_then_close(int(after)))
        return None

    async def receive(self, *args: Any, **kwargs: Any) -> None:
        """Clients have nothing to say."""

    async def job_changed(self, message: dict[str, str]) -> None:
        self.rung.set()

    async def _refuse(self, status: int) -> None:
        """Closing before accepting would answer 403, unlike every other route."""
        await self.base_send({"type": "websocket.http.response.start", "status": status, "headers": []})
        await self.base_send({"type": "websocket.http.response.body", "body": b""})

    async def _read(self) -> Analysis | None:
        def if_allowed() -> Analysis | None:
            return self.visible.defer("stored_summary").first() if still_allowed(self.scope, self.user) else None

        analysis: Analysis | None = await database_sync_to_async(if_allowed)()
        return analysis

    async def _send_then_close(self, after: int) -> None:
        try:
            await self.close(await self._send_all(after))
        except OSError:
            pass  # the client has gone
        except Exception:
            logger.exception("A socket failed")
            await self.close(SERVER_ERROR)

    async def _send_all(self, after: int) -> int:
        while analysis := await self._read():
            messages = await database_sync_to_async(messages_after)(analysis, after)
            for message in messages:
                await self.send_json(message)
                after = message["seq"]
            if not analysis.job.active and after > analysis.seq:
                return ENDED
            if not messages:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self.rung.wait(), POLL_WITH_DOORBELL_S if self.channel_layer else POLL_S)
                self.rung.clear()
        return ACCESS_ENDED
