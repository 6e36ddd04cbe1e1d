from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from kombu.exceptions import OperationalError

from webapp.jobs.broker import celery
from webapp.jobs.models import Job
from webapp.jobs.queue import worker_state


def healthz(request: HttpRequest) -> JsonResponse:
    """200 once a clip that is uploaded now would be analysed."""
    checks = {"database": True, "broker": True, "worker": False}
    try:
        checks["worker"] = all(worker_state(kind) == "ready" for kind in Job.Kind.values if kind != Job.Kind.TRAINING)
    except DatabaseError:
        checks["database"] = False
    try:
        with celery.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except OperationalError:
        checks["broker"] = False
    response = JsonResponse(checks, status=200 if all(checks.values()) else 503)
    response._has_been_logged = True  # type: ignore[attr-defined]  # Django would log each 503 as an error
    return response
