from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from webapp.accounts.access import SignedInRequest
from webapp.audit.models import Entry

ENTRIES_PER_PAGE = 50


@login_required
@require_safe
def audit_log(request: SignedInRequest) -> HttpResponse:
    entries = Entry.objects.filter(team=request.user.team).select_related("user").order_by("-pk")
    if (action := request.GET.get("action")) in Entry.Action.values:
        entries = entries.filter(action=action)
    if words := request.GET.get("q", "").replace("\0", "").strip()[:200]:
        entries = entries.filter(text__icontains=words) | entries.filter(user__username__iexact=words)
    page = Paginator(entries, ENTRIES_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "accounts/audit.html", {"page": page, "actions": Entry.Action.choices})
