"""The socket of a run: its whole state, with the curves so far, each time that it changes."""

from typing import Any

from webapp.accounts.models import User
from webapp.jobs.consumer import JobConsumer
from webapp.training.models import Run
from webapp.training.schemas import RunOut, run_out


class RunConsumer(JobConsumer):
    sent: RunOut | None = None

    def find(self, user: User, **ids: int) -> Run | None:
        visible = Run.objects.filter(team__users=user, team__users__role=User.Role.ADMIN)
        return visible.filter(pk=ids["run_id"]).select_related("job").first()

    def news(self, row: Run) -> tuple[list[Any], bool]:
        before, self.sent = self.sent, run_out(row)
        return [self.sent] if self.sent != before else [], not row.job.active
