"""The `onscene` command. Each subcommand imports what it needs when it runs, so that --help answers at once."""

import click

from webapp.cli.analyze import analyze
from webapp.cli.models import models
from webapp.cli.serve import serve, worker
from webapp.cli.train import evaluate, train
from webapp.cli.upkeep import backup, check, restore
from webapp.cli.user import user


@click.group(
    commands=[serve, worker, user, analyze, train, evaluate, models, backup, restore, check],
    context_settings={"help_option_names": ["-h", "--help"]},
)
def main() -> None:
    """Find who is down, who is giving care, and when, in rescue footage."""
