from typing import Any

from django.core.management import CommandParser

from annotator.accounts.tokens import issue_token
from annotator.accounts.users import existing_user
from annotator.core.commands import SameKindCommand


class Command(SameKindCommand):
    help = "Print a new API token for a user. They can revoke it on their account page."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")

    def handle(self, name: str, **options: Any) -> None:
        self.stdout.write(issue_token(existing_user(name), "Made by command"))
