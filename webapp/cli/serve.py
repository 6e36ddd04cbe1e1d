"""`onscene serve` and `onscene worker`."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

import click

from webapp.cli.gpus import visible_gpus
from webapp.cli.options import device_option
from webapp.cli.start import start_django
from webapp.cli.supervisor import supervised

LOOPBACK = ("127.0.0.1", "localhost", "::1")
PYTHON_MODULE = [sys.executable, "-P", "-m"]


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines connect.")
@click.option("--no-worker", is_flag=True, help="Serve only; `onscene worker` runs elsewhere.")
@device_option
def serve(port: int, host: str, no_worker: bool, device: str) -> None:
    """Run the web server and a worker until Ctrl-C."""
    import uvicorn

    listener = _listen(host, port)
    if host not in LOOPBACK and not os.environ.get("ONSCENE_URL"):
        os.environ["ONSCENE_HOSTS"] = os.environ.get("ONSCENE_HOSTS") or "*"
    with nullcontext() if no_worker else _fetching_models():
        start_django()
    from webapp.upkeep.rounds import start_rounds

    start_rounds(serving=True)
    commands = [] if no_worker else worker_commands(device)
    _greet(host, listener.getsockname()[1])
    config = uvicorn.Config("webapp.asgi:application", lifespan="off", log_config=None, timeout_graceful_shutdown=3)
    with supervised(commands), suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


@click.command()
@device_option
def worker(device: str) -> None:
    """Run a worker alone, until Ctrl-C."""
    with _fetching_models():
        start_django()
    from webapp.upkeep.rounds import start_rounds

    start_rounds(serving=False)
    with supervised(worker_commands(device)), suppress(KeyboardInterrupt):
        click.echo("The worker is running. Ctrl-C stops it.")
        while True:
            signal.pause()


def _listen(host: str, port: int) -> socket.socket:
    """Taken first, so that a busy port is reported before minutes of downloads."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {host}, port {port}: {error}. Try --port or --host.") from None


@contextmanager
def _fetching_models() -> Iterator[None]:
    """Beside the block, in a process of its own, which takes its memory with it when it ends."""
    with subprocess.Popen([*PYTHON_MODULE, "ml.fetch"]) as fetch:
        try:
            yield
        except Exception:
            fetch.terminate()
            raise
    if fetch.returncode:
        click.echo("The models are not ready. Stored results open, but new analyses may fail.", err=True)


def worker_commands(device: str) -> list[list[str]]:
    """One for each kind of job, so that no kind waits for another, and one analysis worker for each GPU."""
    from webapp.jobs.models import Job

    os.environ["ONSCENE_DEVICE"] = device
    gpus = [] if device == "cpu" else visible_gpus()
    analysis = [[Job.Kind.ANALYSIS.value, gpu] for gpu in gpus] or [[Job.Kind.ANALYSIS.value]]
    others = [[kind] for kind in Job.Kind.values if kind != Job.Kind.ANALYSIS]
    return [[*PYTHON_MODULE, "workers", *arguments] for arguments in analysis + others]


def _own_addresses() -> list[str]:
    import psutil

    addresses = (each for interface in psutil.net_if_addrs().values() for each in interface)
    return [each.address for each in addresses if each.family == socket.AF_INET and each.address not in LOOPBACK]


def _greet(host: str, port: int) -> None:
    from django.conf import settings
    from django.db import connection

    from webapp.accounts.enrol import first_admin_path, needs_first_admin

    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = settings.PUBLIC_URL or f"http://{f'[{name}]' if ':' in name else name}:{port}"
    (settings.DATA_DIR / "address").write_text(address)
    click.echo(f"Onscene is at {address}, with its data in {settings.DATA_DIR}. Ctrl-C stops it.")
    if host not in LOOPBACK and not address.startswith("https:"):
        at = " or ".join(f"http://{each}:{port}" for each in _own_addresses()) if host == "0.0.0.0" else address
        click.echo(f"Other machines can connect at {at or 'this port'}.")
        click.echo("Nothing is encrypted, so use this only on a network that you trust.")
    if needs_first_admin():
        click.echo(f"\nOpen this link to create the first admin. It works once:\n\n  {address}{first_admin_path()}\n")
    connection.close()
