import signal
from typing import Any

from django.core.management import CommandParser

from annotator.accounts.address import remember_address
from annotator.core.commands import SameKindCommand
from annotator.server import web
from annotator.server.supervisor import get_ready


class Command(SameKindCommand):
    help = "Run the web server alone. Imports and training also need `samekind worker`."
    needs_data_folder = False

    def add_arguments(self, parser: CommandParser) -> None:
        web.add_address_arguments(parser)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        get_ready()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with web.listen(host, port) as listener:
            address = web.base_url(host, listener.getsockname()[1])
            remember_address(address)
            self.stdout.write(f"Serving on {address}")
            self.stdout.flush()
            web.serve(listener, host)
