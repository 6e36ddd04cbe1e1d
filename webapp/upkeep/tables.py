"""Copying every table between the live database and a SQLite file, so that one backup suits both engines."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper

from webapp.jobs.models import Job, Worker
from webapp.upkeep.schema import migrate

SIDE = "backup"
ROWS_AT_ONCE = 100  # a batch of frames can be large


@contextmanager
def _beside(path: Path) -> Iterator[None]:
    """Makes the file a second database, called SIDE."""
    described = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path)}}
    connections[SIDE] = DatabaseWrapper(connections.configure_settings(described)[DEFAULT_DB_ALIAS], SIDE)
    try:
        yield
    finally:
        connections[SIDE].close()
        del connections[SIDE]


def write_snapshot(path: Path) -> None:
    """The database as it stood at one moment, while others go on writing to it."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with closing(sqlite3.connect(path)) as target:
            connection.connection.backup(target)
    with _beside(path):
        if connection.vendor == "postgresql":
            migrate(SIDE)
            with transaction.atomic():
                connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                _replace_rows(DEFAULT_DB_ALIAS, SIDE)
        # No worker will hold these jobs after a restore, and a backup signs nobody in.
        active = Job.objects.using(SIDE).filter(status__in=Job.ACTIVE)
        active.update(status=Job.Status.QUEUED, claim=None, heartbeat_at=None, left_s=None)
        Worker.objects.using(SIDE).delete()
        Session.objects.using(SIDE).delete()


def upgrade_snapshot(path: Path) -> None:
    with _beside(path):
        migrate(SIDE)


def load_snapshot(path: Path) -> None:
    """It must have this release's tables."""
    with _beside(path):
        _replace_rows(SIDE, DEFAULT_DB_ALIAS)


def _replace_rows(source: str, target: str) -> None:
    """In one transaction, so whoever reads the target sees all of the old rows or all of the new."""
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    database = connections[target]
    with transaction.atomic(using=target), database.cursor() as cursor:
        for statement in database.ops.sql_flush(no_style(), [model._meta.db_table for model in models]):
            cursor.execute(statement)
        for model in models:
            for row in model._base_manager.using(source).order_by("pk").iterator(ROWS_AT_ONCE):
                row.save_base(raw=True, force_insert=True, using=target)  # raw keeps the times that a save would set
        for statement in database.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
