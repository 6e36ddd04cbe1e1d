"""One page of the inbox, for the page and the API, in a fixed number of queries."""

from typing_extensions import TypedDict

from webapp.accounts.models import User
from webapp.analyses.models import Analysis
from webapp.analyses.urgency import Tray
from webapp.inbox.events import Item, items
from webapp.inbox.filters import Filters
from webapp.inbox.looks import Look, looks, needing_a_look
from webapp.jobs.models import Job
from webapp.jobs.queue import WorkerState, worker_state

PER_PAGE = 30


class Contents(TypedDict):
    events: list[Item]
    needs_a_look: list[Look]
    needs_a_look_count: int
    next_page: int | None
    unfinished: int  # the team's analyses that are queued or running, whatever the filters
    worker: WorkerState


def contents(user: User, filters: Filters) -> Contents:
    """Label and status do not narrow "needs a look", because what was not analysed could be anything."""
    start, stop = (filters.page - 1) * PER_PAGE, filters.page * PER_PAGE
    events = items(user, filters, start, stop + 1)
    unseen = needing_a_look(filters.analyses(user)).filter(acknowledged_at__isnull=filters.show == Tray.OPEN)
    unseen_ids = [] if filters.show == Tray.REJECTED else sorted(unseen.values_list("pk", flat=True), reverse=True)
    active = Job.objects.filter(status__in=Job.ACTIVE)
    return Contents(
        events=events[:PER_PAGE],
        needs_a_look=looks(unseen_ids[start:stop]),
        needs_a_look_count=len(unseen_ids),
        next_page=filters.page + 1 if len(events) > PER_PAGE or len(unseen_ids) > stop else None,
        unfinished=Analysis.objects.visible_to(user).filter(job__in=active).count(),
        worker=worker_state(Job.Kind.ANALYSIS),
    )
