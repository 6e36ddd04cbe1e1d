"""`onscene backup`, `restore` and `check`."""

import socket
from pathlib import Path

import click

from webapp.cli.start import load_django, plain_errors, start_django


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
def backup(folder: Path) -> None:
    """Copy the database and every stored file into a new FOLDER. Onscene may go on running."""
    start_django()
    from webapp.upkeep.backup import back_up

    with plain_errors():
        manifest = back_up(folder)
    click.echo(f"Backed up the database and {len(manifest.files)} files to {folder}.")


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Discard the data that is here. Without this, there must be none.")
def restore(folder: Path, replace: bool) -> None:
    """Bring back the backup in FOLDER. Onscene may go on running."""
    start_django()
    from webapp.upkeep import backup

    with plain_errors():
        manifest = backup.restore(folder, replace)
    click.echo(f"Restored the backup of {manifest.made_at:%Y-%m-%d %H:%M} UTC, with {len(manifest.files)} files.")


@click.command()
@click.option("--deploy", is_flag=True, help="Also check that the settings are safe on a public address.")
@click.option("--workers", is_flag=True, help="Check only that this machine's workers are ready.")
def check(deploy: bool, workers: bool) -> None:
    """Run Django's checks of the settings. A warning counts as a failure."""
    load_django()
    from django.core.management import CommandError, call_command

    from webapp.jobs.queue import kinds_not_ready

    if workers:
        with plain_errors():
            if kinds := kinds_not_ready(socket.gethostname()):
                raise click.ClickException(f"No worker on this machine is ready for: {', '.join(kinds)}.")
        return
    try:
        call_command("check", deploy=deploy, fail_level="WARNING")
    except CommandError as error:
        raise click.ClickException(str(error)) from None
