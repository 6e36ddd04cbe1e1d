from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.busy import fill, lists
from webapp.accounts.enrol import enrol


def test_no_list_makes_more_queries_for_more_clips(client, db):
    def counts(user):
        client.force_login(user)
        found = {}
        for name, url in lists(user).items():
            with CaptureQueriesContext(connection) as queries:
                assert client.get(url).status_code == 200, name
            found[name] = len(queries)
        return found

    few, many = enrol("few", "North", admin=True), enrol("many", "South", admin=True)
    fill(few, 20)
    before = counts(few)
    fill(many, 200)
    assert counts(many) == before
    assert max(before.values()) <= 15
