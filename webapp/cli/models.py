"""`onscene models`: the catalogue from a terminal, and preparing a machine to work offline."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import click

from ml.errors import OnsceneError
from webapp.cli.options import device_option
from webapp.cli.start import start_django


@click.group()
def models() -> None:
    """List, import, export and fetch models."""


@models.command("list")
def list_versions() -> None:
    """Every version in the catalogue, with its state, size and use."""
    start_django()
    from webapp.catalog.models import Version
    from webapp.catalog.rows import model_rows

    lines = [("MODEL", "VERSION", "STATE", "ORIGIN", "MB", "ANALYSES")]
    for model in model_rows(Version.objects.all()):
        standing = ", default" if model.listing.default else "" if model.listing.enabled else ", disabled"
        for row in model.versions:
            version, state = row.version, row.state_name.lower() + standing * (row.state == "current")
            origin = "starter" if version.starter else version.get_origin_display().lower()
            size = f"{version.size_bytes / 1e6:.1f}"
            lines.append((version.name, version.number, state, origin, size, str(row.analyses)))
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


@models.command("import")
@click.argument("bundle", type=click.Path(exists=True, path_type=Path))
@click.option("--name", default="", help="The model to add it to. The default is the bundle's own name.")
@click.option("--promote", is_flag=True, help="Use it for new analyses at once.")
def import_version(bundle: Path, name: str, promote: bool) -> None:
    """Add BUNDLE to the catalogue: an exported zip, or the folder that `onscene train` wrote."""
    start_django()
    from webapp.catalog import choosing
    from webapp.catalog.transfer import import_bundle

    with _causes_in_words():
        version = import_bundle(bundle, None, name)
        click.echo(f"Imported {version}." + ("" if promote else " Promote it on the Models page to use it."))
        if promote:
            choosing.promote(version, None)
            choosing.set_enabled(version.listing, True, None)
            click.echo(f"New analyses with {version.name} use it.")


@models.command()
@click.argument("name")
@click.option("--version", "number", help="The default is the current version, or else the newest.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="The default is NAME-VERSION.zip.")
def export(name: str, number: str | None, out: Path | None) -> None:
    """Write a version of the model NAME as a zip."""
    start_django()
    from ml.bundles import pack
    from webapp.catalog.models import Version
    from webapp.catalog.transfer import archive_name
    from webapp.catalog.versions import model_of

    versions = Version.objects.runnable().filter(listing__name=name)
    version = versions.filter(number=number).first() if number else versions.promoted().first() or versions.first()
    if version is None:
        raise click.ClickException(
            f"There is no {name} {number or 'model'}. `onscene models list` shows what is there."
        )
    out = out or Path(archive_name(version))
    with _causes_in_words():
        model = model_of(version)
        with out.open("xb") as archive:
            pack(model, archive)
    click.echo(f"Exported {version} to {out}.")


@models.command()
@device_option
def fetch(device: str) -> None:
    """Download and compile all that the catalogue's models need, so that this machine can work offline."""
    start_django()
    from ml.types import Device
    from webapp.catalog.models import Version
    from webapp.catalog.versions import model_of

    # In a process of its own, because this package imports no networks.
    ready = subprocess.call([sys.executable, "-P", "-m", "ml.fetch"]) == 0
    for version in Version.objects.runnable():
        try:
            model_of(version).load(cast(Device, device))
            click.echo(f"{version} is ready.")
        except OnsceneError as error:
            click.echo(f"{version}: {error}", err=True)
            ready = False
    if not ready:
        raise click.ClickException("This machine is not ready to work offline.")
    click.echo("This machine is ready to work offline.")


@contextmanager
def _causes_in_words() -> Iterator[None]:
    try:
        yield
    except (OnsceneError, OSError) as error:
        raise click.ClickException(str(error)) from None
