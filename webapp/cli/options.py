"""Options that several subcommands share."""

import click

device_option = click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    envvar="ONSCENE_DEVICE",
    show_default=True,
    help="Where the networks run.",
)
