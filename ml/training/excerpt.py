"""An example's part of its clip, as a video that any pipeline can analyse."""

from collections.abc import Iterator
from math import inf

from ml.errors import BadVideo
from ml.training.examples import Example
from ml.video.decode import Video
from ml.video.picture import Picture


class Excerpt(Video):
    """Times stay those of the whole clip."""

    def __init__(self, example: Example) -> None:
        super().__init__(example.path)
        self._from_s, self._until_s = example.start_s, example.end_s or inf

    def pictures(self, from_s: float = 0.0) -> Iterator[Picture]:
        found = False
        for picture in super().pictures(max(from_s, self._from_s)):
            if found and picture.t >= self._until_s:
                self.end_s = picture.t
                return
            if self.end_s > self._from_s:
                found = True
                yield picture
        if not found:
            raise BadVideo(f"The clip ends at {self.end_s:.1f} s, before the example starts.")
