"""The socket of an analysis: its batches, in order."""

import re
from typing import Any
from urllib.parse import parse_qs

from webapp.accounts.models import User
from webapp.analyses.models import Analysis
from webapp.analyses.results import messages_after
from webapp.jobs.consumer import JobConsumer


class AnalysisConsumer(JobConsumer):
    def find(self, user: User, **ids: int) -> Analysis | None:
        return Analysis.objects.visible_to(user).filter(pk=ids["analysis_id"]).defer("stored_summary").first()

    def understand(self, query: str) -> bool:
        after = re.fullmatch(r"[0-9]{1,9}", parse_qs(query).get("after", ["0"])[0])
        self.after = int(after[0]) if after else 0
        return after is not None

    def news(self, row: Analysis) -> tuple[list[Any], bool]:
        messages = messages_after(row, self.after)
        self.after = messages[-1]["seq"] if messages else self.after
        return messages, not row.job.active and self.after > row.seq
