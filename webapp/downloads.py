"""Sending a stored file. Django's FileResponse reads all of it into memory under ASGI, and ignores Range."""

import hashlib
import re
from collections.abc import AsyncIterator
from contextlib import ExitStack

from asgiref.sync import sync_to_async
from django.db import connection
from django.db.models.fields.files import FieldFile
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header

from webapp.storage import read_from

CHUNK_BYTES = 256 * 1024


def attached(response: HttpResponseBase, name: str) -> HttpResponseBase:
    """Have the browser save the response under a name that may hold a user's text."""
    plain = "".join(letter if letter.isprintable() and letter not in "/\\" else "_" for letter in name)
    response["Content-Disposition"] = content_disposition_header(True, plain) or ""
    return response


def file_response(
    request: HttpRequest, file: FieldFile, content_type: str, longest_part: int | None = None
) -> HttpResponseBase:
    """With `longest_part`, a request for a range gets at most that many bytes, and a player asks again for more."""
    try:
        size = file.size
    except FileNotFoundError:
        raise Http404 from None
    etag = f'"{hashlib.sha256(f"{file.name} {size}".encode()).hexdigest()[:24]}"'
    if unchanged := get_conditional_response(request, etag=etag):
        return unchanged
    same_file = request.headers.get("If-Range", etag) == etag
    part = requested_part(request.headers.get("Range", ""), size) if same_file else None
    if part is not None and not part:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    part = part and part[:longest_part]
    sent = part or range(size)
    headers = {"Accept-Ranges": "bytes", "Content-Length": str(len(sent)), "ETag": etag}
    if part:
        headers["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{size}"
    return StreamingHttpResponse(_chunks(file, sent), content_type, status=206 if part else 200, headers=headers)


def requested_part(header: str, size: int) -> range | None:
    """The bytes that a Range header asks for. None means the whole file, as for any header but one plain range."""
    match = re.fullmatch(r"bytes=([0-9]{0,18})-([0-9]{0,18})", header)
    if not match or not any(match.groups()):
        return None
    first, last = match.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    return range(int(first), min(int(last) + 1, size) if last else size)


async def _chunks(file: FieldFile, part: range) -> AsyncIterator[bytes]:
    await sync_to_async(_let_go_of_database)()
    with ExitStack() as stack:
        opened = await sync_to_async(stack.enter_context)(read_from(str(file), part.start))
        for start in range(part.start, part.stop, CHUNK_BYTES):
            yield await sync_to_async(opened.read)(min(CHUNK_BYTES, part.stop - start))


def _let_go_of_database() -> None:
    """A player may keep its download open for an hour, and PostgreSQL has only so many connections."""
    if not connection.in_atomic_block:
        connection.close()
