"""Faults that are no request's or job's own, and that pass: a full disk, or a database or bucket out of reach."""

import errno
import logging
import sqlite3

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

logger = logging.getLogger(__name__)

DISK_FULL = "The server's disk is full."


class StorageUnavailable(OSError):
    """The bucket does not answer, or refuses."""


def outage_in(error: BaseException) -> str | None:
    """The outage that caused an error, in words for the user."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DISK_FULL
    if getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
        return DISK_FULL
    if isinstance(error, OperationalError | InterfaceError):
        return "The database cannot be reached."
    if isinstance(error, StorageUnavailable):
        return "The file storage cannot be reached."
    return None


class AnswerOutages(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if (cause := outage_in(error)) is None:
            return None
        logger.error("%s %s", cause, error)
        status = 507 if cause == DISK_FULL else 503
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": cause}, status=status)
        return HttpResponse(cause, "text/plain", status)
