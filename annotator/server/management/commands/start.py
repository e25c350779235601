import threading
import webbrowser
from os import environ
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from annotator.core.commands import SameKindCommand
from annotator.demo.project import DIGITS, PHOTOS
from annotator.jobs.kinds import Queue
from annotator.rounds.triggers import catch_up
from annotator.server import web
from annotator.server.supervisor import Supervisor, get_ready
from annotator.server.welcome import prepare_welcome


class Command(SameKindCommand):
    help = "Run the web server and the workers until Ctrl-C, and open a one-time sign-in link."
    needs_data_folder = False

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group()
        what.add_argument("folder", nargs="?", type=Path, help="A folder or archive to annotate.")
        what.add_argument(
            "--demo",
            action="store_true",
            help="Open the demo, as happens anyway when there is no folder and no project.",
        )
        parser.add_argument(
            "--demo-images",
            choices=[PHOTOS, DIGITS],
            help="What the demo shows. The photos are a download of about 100 MB. A first demo "
            "has them when the link is printed to a terminal, and otherwise has digits.",
        )
        web.add_address_arguments(parser)
        parser.add_argument("--no-browser", action="store_true", help="Only print the link.")

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        self.stderr.write("Starting SameKind. The link to open follows in a moment.")
        get_ready()
        with web.listen(host, port) as trial:
            port = trial.getsockname()[1]
        address = web.base_url(host, port)
        # A program that reads the link waits for no download, and finds the demo that it knows.
        link = address + prepare_welcome(
            options["folder"],
            options["demo"],
            options["demo_images"],
            may_download=self.stdout.isatty(),
        )
        catch_up()
        with Supervisor() as supervisor:
            supervisor.add("serve", "--host", host, "--port", str(port))
            supervisor.add_workers([Queue.FILES])
            while not web.is_up(host, port):
                if not supervisor.tend(0.05):
                    return
            # Only now, so that the first question does not wait for them to load.
            supervisor.add_workers([queue for queue in Queue if queue != Queue.FILES])
            self.stderr.write(f"SameKind is running. Its data is in {settings.SAMEKIND_HOME}.")
            self.stderr.write("Ctrl-C stops it. This link signs you in, once:")
            self.stdout.write(link)
            self.stdout.flush()
            if not options["no_browser"]:
                threading.Thread(target=open_in_browser, args=[link], daemon=True).start()
            supervisor.run_until_stopped()
        self.stderr.write("Stopped. The next start carries on from here.")


def open_in_browser(link: str) -> None:
    """Not in a text-mode browser, which would take over the terminal and use up the link."""
    try:
        browser = webbrowser.get()
    except webbrowser.Error:
        return
    if type(browser) not in (webbrowser.GenericBrowser, webbrowser.Elinks) or "BROWSER" in environ:
        browser.open(link)
