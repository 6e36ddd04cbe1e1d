"""`onscene user`: accounts, teams and API tokens."""

import click

from webapp.cli.start import start_django


@click.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="Make the user an admin.")
@click.option("--team", metavar="NAME", help="Put the user in this team. A new user otherwise joins the first team.")
@click.option("--token", is_flag=True, help="Print a new API token and nothing else.")
def user(name: str, admin: bool, team: str | None, token: bool) -> None:
    """Create the user NAME and their team, if missing, and print a link that sets their password."""
    start_django()
    from django.core.exceptions import ValidationError

    from webapp.accounts.enrol import enrol, password_link
    from webapp.accounts.models import Token

    try:
        account = enrol(name, team_name=team, admin=admin)
    except ValidationError as error:
        raise click.ClickException(" ".join(error.messages)) from None
    if token:
        click.echo(Token.issue(account))
    else:
        click.echo(f"{account.username}: {account.role} in the team {account.team.name}")
        click.echo(f"This link sets their password. It works once, for three days:\n{password_link(account)}")
