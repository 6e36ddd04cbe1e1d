"""A socket that follows a job. It sends what the database has and the client has not seen, when rung or on a timer."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer

from webapp.accounts.access import socket_user, still_allowed
from webapp.accounts.models import User
from webapp.jobs.doorbells import watchers_of

logger = logging.getLogger(__name__)

POLL_S = 0.25
POLL_WITH_DOORBELL_S = 2.0
ENDED, ACCESS_ENDED, SERVER_ERROR = 1000, 4404, 4500


class JobConsumer(AsyncJsonWebsocketConsumer):  # type: ignore[misc]
    sender: asyncio.Task[None] | None = None

    def find(self, user: User, **ids: int) -> Any:
        """The row that owns the job, as it is now. None if the user may not see it."""
        raise NotImplementedError

    def understand(self, query: str) -> bool:
        return True

    def news(self, row: Any) -> tuple[list[Any], bool]:
        """The messages that have not been sent, and whether they are the last."""
        raise NotImplementedError

    async def __call__(self, *arguments: Any) -> None:
        try:
            await super().__call__(*arguments)
        finally:
            if self.sender:
                self.sender.cancel()

    async def connect(self) -> None:
        self.user = await database_sync_to_async(socket_user)(self.scope)
        row = self.user and await self._read()
        if row is None:
            return await self._refuse(404)
        if not self.understand(self.scope["query_string"].decode("latin-1")):
            return await self._refuse(400)
        self.rung = asyncio.Event()
        if self.channel_layer:
            self.groups = [watchers_of(row.job_id)]  # Channels leaves these on disconnecting
            await self.channel_layer.group_add(self.groups[0], self.channel_name)
        await self.accept()
        self.sender = asyncio.create_task(self._send_then_close())
        return None

    async def receive(self, *args: Any, **kwargs: Any) -> None:
        """Clients have nothing to say."""

    async def job_changed(self, message: dict[str, str]) -> None:
        self.rung.set()

    async def _refuse(self, status: int) -> None:
        """Closing before accepting would answer 403, unlike every other route."""
        await self.base_send({"type": "websocket.http.response.start", "status": status, "headers": []})
        await self.base_send({"type": "websocket.http.response.body", "body": b""})

    @database_sync_to_async  # type: ignore[untyped-decorator]
    def _read(self) -> Any:
        allowed = still_allowed(self.scope, self.user)
        return self.find(self.user, **self.scope["url_route"]["kwargs"]) if allowed else None

    async def _send_then_close(self) -> None:
        try:
            await self.close(await self._send_all())
        except OSError:
            pass  # the client has gone
        except Exception:
            logger.exception("A socket failed")
            await self.close(SERVER_ERROR)

    async def _send_all(self) -> int:
        while row := await self._read():
            messages, last = await database_sync_to_async(self.news)(row)
            for message in messages:
                await self.send_json(message)
            if last:
                return ENDED
            if not messages:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self.rung.wait(), POLL_WITH_DOORBELL_S if self.channel_layer else POLL_S)
                self.rung.clear()
        return ACCESS_ENDED
