"""Files in an S3-compatible bucket. Only imported where ONSCENE_S3_URL is set."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import IO, Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from storages.backends.s3 import S3Storage

from webapp.outages import StorageUnavailable


@contextmanager
def _as_os_errors() -> Iterator[None]:
    """So that callers treat a bucket as they treat a disk."""
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        if isinstance(error, ClientError) and error.response["Error"].get("Code") == "NoSuchKey":
            raise FileNotFoundError(str(error)) from None
        raise StorageUnavailable(str(error)) from error


class Bucket(S3Storage):  # type: ignore[misc]
    file_overwrite = False  # as in a folder
    client_config = Config(
        s3={"addressing_style": "path"},
        connect_timeout=5,
        retries={"mode": "standard"},
        max_pool_connections=50,
        # Not every S3-compatible server knows the checksums that boto3 sends by default.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )

    @cached_property
    def connection(self) -> Any:
        """The library makes one for each thread, and under ASGI each request has a thread of its own."""
        return super().connection

    _save = _as_os_errors()(S3Storage._save)
    delete = _as_os_errors()(S3Storage.delete)
    exists = _as_os_errors()(S3Storage.exists)
    listdir = _as_os_errors()(S3Storage.listdir)
    size = _as_os_errors()(S3Storage.size)

    @contextmanager
    def read_from(self, name: str, start: int) -> Iterator[IO[bytes]]:
        """The library's `open` downloads the whole file before it gives the first byte."""
        with _as_os_errors():
            answer = self.bucket.Object(self._normalize_name(name)).get(**{"Range": f"bytes={start}-"} if start else {})
            with closing(answer["Body"]) as body:
                yield body

    @_as_os_errors()
    def check(self) -> None:
        self.connection.meta.client.head_bucket(Bucket=self.bucket_name)
