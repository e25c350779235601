from typing import Any

from django.core.management import CommandParser

from annotator.accounts.address import remembered_address
from annotator.accounts.links import password_link
from annotator.accounts.users import create_user, find_user, make_administrator
from annotator.core.commands import SameKindCommand


class Command(SameKindCommand):
    help = "Make a user, and print a link that sets their password. For a known name, a new link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument(
            "--admin",
            action="store_true",
            help="an administrator owns every project and can import from the server's folders",
        )

    def handle(self, name: str, admin: bool, **options: Any) -> None:
        known = find_user(name)
        user = known or create_user(name)
        if admin:
            make_administrator(user)
        who = f"{'administrator' if user.is_superuser else 'user'} {user.username}"
        news = f"The {who} exists already." if known else f"Made the {who}."
        self.stderr.write(f"{news} This link sets their password, once, while SameKind is running:")
        self.stdout.write(remembered_address() + password_link(user))
