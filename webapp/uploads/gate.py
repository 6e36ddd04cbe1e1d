"""Refusing a request before its body is stored. Django would spool all of it to disk before checking anything."""

import json
import re
import shutil
from collections.abc import Awaitable, Callable
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings

from ml.bundles import MOST_BYTES
from webapp.accounts.access import scope_headers, user_of
from webapp.uploads.limits import FORM_FIELDS_BYTES, MAX_PART_BYTES, SPARE_DISK_BYTES, file_too_large
from webapp.uploads.parts import NO_ROOM

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Message, Receive, Send], Awaitable[None]]


class BodyGate:
    """ASGI middleware. Only a signed-in user's upload may have a body larger than Django keeps in memory."""

    def __init__(self, application: Application) -> None:
        self.application = application

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        headers = scope_headers(scope)
        upload_limit = _upload_limit(scope["method"], scope["path"])
        admins_limit = _admins_limit(scope["method"], scope["path"])
        if upload_limit or admins_limit:
            user = await database_sync_to_async(user_of)(headers)
            if upload_limit and not user:
                return await _refuse(send, 401, "Unauthorized")
            if admins_limit and user and user.is_admin:
                upload_limit = admins_limit
        most_bytes, cause = upload_limit or (settings.FILE_UPLOAD_MAX_MEMORY_SIZE, "The request is too large.")
        stated_bytes = int(headers.get("content-length", 0))
        if stated_bytes > most_bytes:
            return await _refuse(send, 413, cause)
        if upload_limit and stated_bytes + SPARE_DISK_BYTES > shutil.disk_usage(settings.SCRATCH_DIR).free:
            return await _refuse(send, 507, NO_ROOM)
        seen_bytes = 0

        async def receive_up_to_limit() -> Message:
            """A chunked body states no length. Django drops what it has read when it hears of a disconnection."""
            nonlocal seen_bytes
            message = await receive()
            seen_bytes += len(message.get("body", b""))
            return message if seen_bytes <= most_bytes else {"type": "http.disconnect"}

        await self.application(scope, receive_up_to_limit, send)
        if seen_bytes > most_bytes:
            await _refuse(send, 413, cause)
        return None


def _upload_limit(method: str, path: str) -> tuple[int, str] | None:
    """For the routes that take footage: the most bytes, and what to say to more."""
    if (method, path) == ("POST", "/api/clips"):
        return settings.MAX_UPLOAD_BYTES + FORM_FIELDS_BYTES, file_too_large()
    if method == "PUT" and re.fullmatch(r"/api/uploads/[0-9]+", path):
        return MAX_PART_BYTES, f"A part may have at most {MAX_PART_BYTES} bytes."
    return None


def _admins_limit(method: str, path: str) -> tuple[int, str] | None:
    """For the routes that take a large file from an admin. Anybody else has the ordinary limit there."""
    if method == "POST" and re.fullmatch(r"/models/(import|versions/[0-9]+/variant|trials/[0-9]+/edit)", path):
        return MOST_BYTES + FORM_FIELDS_BYTES, f"A model's file may have at most {MOST_BYTES / 1e9:g} GB."
    if (method, path) == ("POST", "/api/data-sets"):
        return settings.MAX_UPLOAD_BYTES + FORM_FIELDS_BYTES, file_too_large()
    return None


async def _refuse(send: Send, status: int, detail: str) -> None:
    body = json.dumps({"detail": detail}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
