"""`onscene serve` and `onscene worker`."""

import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress

import click

from webapp.cli.options import device_option
from webapp.cli.start import start_django
from webapp.cli.supervisor import supervised

LOOPBACK = ("127.0.0.1", "localhost", "::1")


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines connect.")
@click.option("--no-worker", is_flag=True, help="Serve only; `onscene worker` runs elsewhere.")
@device_option
def serve(port: int, host: str, no_worker: bool, device: str) -> None:
    """Run the web server and a worker until Ctrl-C."""
    import uvicorn

    listener = _listen(host, port)
    if host not in LOOPBACK and "ONSCENE_URL" not in os.environ:
        os.environ["ONSCENE_HOSTS"] = os.environ.get("ONSCENE_HOSTS") or "*"
    start_django()
    from webapp.uploads.sweep import keep_sweeping

    threading.Thread(target=keep_sweeping, daemon=True).start()
    commands = [] if no_worker else _prepare_workers(device)
    _greet(host, listener.getsockname()[1])
    config = uvicorn.Config("webapp.asgi:application", lifespan="off", log_config=None, timeout_graceful_shutdown=3)
    with supervised(commands), suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


@click.command()
@device_option
def worker(device: str) -> None:
    """Run a worker alone, until Ctrl-C."""
    start_django()
    with supervised(_prepare_workers(device)), suppress(KeyboardInterrupt):
        click.echo("The worker is running. Ctrl-C stops it.")
        while True:
            signal.pause()


def _listen(host: str, port: int) -> socket.socket:
    """Taken first, so that a busy port is reported before minutes of downloads."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {host}, port {port}: {error}. Try --port or --host.") from None


def _prepare_workers(device: str) -> list[list[str]]:
    """Fetch the models, and give one command for each kind of job, so that no kind waits for another."""
    from webapp.jobs.models import Job

    python = [sys.executable, "-P", "-m"]
    if subprocess.call([*python, "ml.fetch"]):
        click.echo("The models are not ready. Stored results open, but new analyses may fail.", err=True)
    os.environ["ONSCENE_DEVICE"] = device
    return [[*python, "workers", kind] for kind in Job.Kind.values]


def _greet(host: str, port: int) -> None:
    from django.conf import settings

    from webapp.accounts.enrol import first_admin_path, needs_first_admin

    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = settings.PUBLIC_URL or f"http://{f'[{name}]' if ':' in name else name}:{port}"
    (settings.DATA_DIR / "address").write_text(address)
    click.echo(f"Onscene is at {address}, with its data in {settings.DATA_DIR}. Ctrl-C stops it.")
    if host not in LOOPBACK and not address.startswith("https:"):
        click.echo("Other machines can connect, without encryption. Use this only on a network that you trust.")
    if needs_first_admin():
        click.echo(f"\nOpen this link to create the first admin. It works once:\n\n  {address}{first_admin_path()}\n")
