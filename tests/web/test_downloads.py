from hypothesis import given
from hypothesis import strategies as st

from tests.stored import make_playback, upload
from webapp.accounts.models import Token
from webapp.analyses.models import Playback
from webapp.downloads import requested_part


def test_the_video_is_served_whole_and_in_parts(server, owner, clip):
    url = f"/api/analyses/{upload(owner, clip).pk}/video"
    make_playback()
    stored = Playback.objects.get().file.read()
    with server.client(Token.issue(owner)) as api:
        whole, part = api.get(url), api.get(url, headers={"Range": "bytes=10-19"})
        assert (whole.content, whole.headers["Cache-Control"]) == (stored, "private, no-cache")
        assert (part.status_code, part.content) == (206, stored[10:20])
        assert part.headers["Content-Range"] == f"bytes 10-19/{len(stored)}"
        assert api.get(url, headers={"Range": f"bytes={len(stored)}-"}).status_code == 416
        assert api.get(url, headers={"Range": "bytes=1-2", "If-Range": '"older"'}).content == stored
        assert api.get(url, headers={"If-None-Match": whole.headers["ETag"]}).status_code == 304


@given(st.integers(0, 50), st.integers(0, 60), st.integers(1, 60))
def test_a_range_is_the_same_as_a_slice(size, first, length):
    data = list(range(size))
    assert list(requested_part(f"bytes={first}-{first + length - 1}", size)) == data[first : first + length]
    assert list(requested_part(f"bytes={first}-", size)) == data[first:]
    assert list(requested_part(f"bytes=-{length}", size)) == data[-length:]


def test_any_other_range_header_gets_the_whole_file():
    assert {requested_part(header, 9) for header in ("", "bytes=-", "bytes=0-1,4-5", "frames=1-2")} == {None}
