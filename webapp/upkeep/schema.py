"""Bringing a database up to this release."""

from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.migrations.loader import MigrationLoader

from ml.errors import OnsceneError


def migrate(alias: str = DEFAULT_DB_ALIAS) -> None:
    """Refuses a database that a later release has changed, where this one would misread rows or lose them."""
    loader = MigrationLoader(connections[alias])
    if unknown := sorted(loader.applied_migrations.keys() - loader.disk_migrations.keys()):
        raise OnsceneError(f"This data is from a later release of Onscene ({'.'.join(unknown[0])}). Upgrade first.")
    call_command("migrate", database=alias, verbosity=0, skip_checks=True)
