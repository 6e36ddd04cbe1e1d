from typing import Any

from django.apps import AppConfig
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models.signals import post_migrate


def _list_built_in(using: str, **_: Any) -> None:
    """Not for a backup that is being brought up to date, nor after migrating another app alone."""
    from webapp.catalog.builtin import list_built_in
    from webapp.catalog.models import Version

    if using == DEFAULT_DB_ALIAS and Version._meta.db_table in connection.introspection.table_names():
        list_built_in()


class CatalogConfig(AppConfig):
    name = "webapp.catalog"

    def ready(self) -> None:
        post_migrate.connect(_list_built_in, sender=self)
