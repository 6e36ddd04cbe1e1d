from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.models.signals import post_migrate


def _list_built_in(**_: Any) -> None:
    from webapp.catalog.builtin import list_built_in
    from webapp.catalog.models import Version

    if Version._meta.db_table in connection.introspection.table_names():  # not after migrating another app alone
        list_built_in()


class CatalogConfig(AppConfig):
    name = "webapp.catalog"

    def ready(self) -> None:
        post_migrate.connect(_list_built_in, sender=self)
