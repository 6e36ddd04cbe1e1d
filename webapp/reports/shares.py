"""Making and revoking links."""

import ipaddress
from datetime import timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from ml.errors import BadOptions
from webapp.accounts.models import User
from webapp.analyses.models import Analysis
from webapp.audit.models import Entry
from webapp.incidents.models import Incident
from webapp.reports.models import Share
from webapp.reports.schemas import ShareIn
from webapp.reports.scope import Scope
from webapp.reports.videos import request_export
from webapp.reports.wording import date_and_time

PREVIEW_LASTS = timedelta(hours=1)
PARTS = ("video", "pictures", "location", "notes", "names")


@transaction.atomic
def create_share(user: User, subject: Analysis | Incident, asked: ShareIn) -> Share:
    analyses = [placed.analysis for placed in Scope.of(subject).clips]
    if not analyses:
        raise BadOptions("The incident has no clips to share.")
    now = timezone.now()
    user.team.shares.filter(preview=True, expires_at__lte=now).delete()
    share = Share.objects.create(
        team=user.team,
        analysis=subject if isinstance(subject, Analysis) else None,
        incident=subject if isinstance(subject, Incident) else None,
        created_by=user,
        expires_at=now + (PREVIEW_LASTS if asked.preview else timedelta(days=asked.days)),
        **asked.model_dump(exclude={"days"}),
    )
    share.clips.set([analysis.clip_id for analysis in analyses])
    for analysis in analyses:
        if share.video and not analysis.job.active:
            request_export(analysis, share.blur)
    if not share.preview:
        text = f"Made link {share.pk} to {_subject(share)}, until {date_and_time(share.expires_at)}: {contents(share)}"
        Entry.record(user, Entry.Action.SHARE, text)
    return share


@transaction.atomic
def revoke(user: User, share: Share) -> None:
    if Share.objects.filter(pk=share.pk, revoked_at=None).update(revoked_at=timezone.now()) and not share.preview:
        Entry.record(user, Entry.Action.SHARE, f"Revoked link {share.pk} to {_subject(share)}")


def contents(share: Share) -> str:
    added = [part for part in PARTS if getattr(share, part)]
    blur = {"frame": "whole frame blurred", "people": "tracked people blurred", "none": "not blurred"}[share.blur]
    report = "incident report" if share.incident_id else "clip report"
    text = f"{report} with {', '.join(added)}" if added else f"{report} only"
    return f"{text}; {blur}" if share.video or share.pictures else text


def public_address(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def only_this_machine(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        number = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return number.is_loopback or number.is_unspecified


def url_of(share: Share, request: HttpRequest) -> str:
    """A preview stays on the address where the sharer is signed in."""
    path = reverse("shared", args=[share.slug]) + ("" if share.t is None else f"?t={round(share.t, 3)}")
    return request.build_absolute_uri(path) if share.preview else public_address(request) + path


def _subject(share: Share) -> str:
    return f"clip {share.analysis.clip}" if share.analysis else f"incident {share.incident}"
