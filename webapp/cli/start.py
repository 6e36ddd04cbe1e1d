"""Starting Django for a subcommand."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import click

MIGRATION_LOCK = int.from_bytes(b"onscene")  # any number that no other program on the database uses


def load_django() -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured

    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise click.ClickException(str(error)) from None
    except OSError as error:
        raise click.ClickException(f"The data directory cannot be used: {error}. Set ONSCENE_DATA.") from None


def start_django() -> None:
    """Load the settings, see that the storage answers, and bring the database up to date."""
    load_django()
    from webapp.storage import check_bucket
    from webapp.upkeep.schema import migrate

    with plain_errors():
        check_bucket()
        with _alone():
            migrate()


@contextmanager
def plain_errors() -> Iterator[None]:
    """A line for the operator in place of a traceback."""
    from django.db import OperationalError

    from ml.errors import OnsceneError
    from webapp.outages import StorageUnavailable

    try:
        yield
    except StorageUnavailable as error:
        raise click.ClickException(f"The bucket at ONSCENE_S3_URL cannot be used: {error}") from None
    except OperationalError as error:
        raise click.ClickException(f"The database cannot be used: {error}") from None
    except (OnsceneError, OSError) as error:
        raise click.ClickException(str(error)) from None


@contextmanager
def _alone() -> Iterator[None]:
    """Machines that share a PostgreSQL database may start at the same moment, and share no folder for a lock."""
    from django.conf import settings
    from django.db import connection
    from filelock import FileLock

    with FileLock(settings.DATA_DIR / "migrate.lock"):
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            yield
        finally:
            connection.close()  # which lets go of the lock
