"""Starting Django for a subcommand."""

import os

import click


def start_django() -> None:
    """Load the settings and bring the database up to date."""
    import django
    from django.conf import settings
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import call_command
    from django.db import OperationalError
    from filelock import FileLock

    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    try:
        django.setup()
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            call_command("migrate", verbosity=0, skip_checks=True)
    except ImproperlyConfigured as error:
        raise click.ClickException(str(error)) from None
    except OSError as error:
        raise click.ClickException(f"The data directory cannot be used: {error}. Set ONSCENE_DATA.") from None
    except OperationalError as error:
        raise click.ClickException(f"The database cannot be used: {error}") from None
