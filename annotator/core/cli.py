"""The `samekind` command: the product's Django commands, spelt with hyphens."""

import os
import sys
from importlib.metadata import version
from io import TextIOWrapper

COMMANDS = {
    "start": "Run the web server and the workers, on a folder of images or on the demo",
    "serve": "Run the web server alone",
    "worker": "Run workers alone",
    "add-user": "Make a user",
    "token": "Print a new API token for a user",
    "import-images": "Import a folder, an archive or a bucket into a project",
    "sources": "Check, watch or point to the places where imported images stay",
    "import-subjects": "Give images their subjects, from a table",
    "import-references": "Mark reference images, from a table",
    "import-answers": "Import pairs or labels from a table or another tool's export",
    "train": "Train on all answers so far, and wait",
    "predict": "Classify a folder of images",
    "match": "Say which known individual each image shows, or that it is new",
    "export": "Write a project's pairs, labels, groups or model to a folder",
    "convert": "Turn class folders into a pair dataset that names no class",
    "simulate": "Measure accuracy against time with a simulated annotator",
    "backup": "Write everything to one file, while people annotate",
    "restore": "Bring back a backup",
}


def run_django_command(arguments: list[str] | None = None) -> None:
    # Not setdefault: a shell set up for another Django project must not redirect this one.
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    from django.core.management import execute_from_command_line

    if isinstance(sys.stdout, TextIOWrapper) and not sys.stdout.isatty():
        # Windows would write a file or a pipe in its own code page.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    execute_from_command_line(arguments)


def usage() -> str:
    lines = [f"  {name:<19}{summary}" for name, summary in COMMANDS.items()]
    heading = "usage: samekind COMMAND [options]\n"
    return "\n".join([heading, *lines, "\n`samekind COMMAND --help` lists a command's options."])


def main() -> None:
    name, *options = sys.argv[1:] or ["--help"]
    if name in ("-h", "--help", "help"):
        print(usage())
    elif name == "--version":
        print(version("samekind"))
    elif name.replace("_", "-") in COMMANDS:
        run_django_command(["samekind", name.replace("-", "_"), *options])
    else:
        sys.exit(f"samekind: there is no command '{name}'.\n\n{usage()}")
