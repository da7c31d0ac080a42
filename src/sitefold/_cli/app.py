"""The `sitefold` command. A subcommand's module is imported only when it runs."""

import gc
import io
import os
import sys

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from sitefold._cli.console import FAILED, INTERRUPTED, WRONG_USAGE, notice
from sitefold._model.errors import SitefoldError, UsageError
from sitefold._model.version import VERSION

COMMANDS = {
    "build": "Turn a site, a folder or a repository into a mirror.",
    "llms-txt": "Write only an llms.txt, linking to the live pages.",
    "fetch": "Print one URL, file or standard input as Markdown.",
    "inspect": "Show the policy verdicts, the route, and what was kept and dropped.",
    "init": "Ask a few questions and write the config.",
    "serve": "Serve a mirror.",
    "verify": "Check a mirror against its manifest and its sources.",
    "deploy": "Write files that serve and refresh a mirror.",
    "add": "Build a manual into the library.",
    "list": "Show the library's manuals.",
    "update": "Build the library's manuals again.",
    "remove": "Delete a manual from the library.",
    "search": "Search a mirror, or a manual of the library.",
    "changes": "Print the pages and chunks that moved since a cursor.",
    "mcp": "Run the MCP server.",
    "api": "Run the REST server.",
    "convert": "Turn folders of HTML and WARC files into JSONL.",
}
_LIBRARY_COMMANDS = {"add": "add", "list": "list_manuals", "update": "update", "remove": "remove"}

app = App(
    name="sitefold",
    help="Turn any page or website into Markdown, llms.txt, a RAG corpus and a static mirror.",
    version=VERSION,
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    suppress_keyboard_interrupt=False,
    result_action="return_int_as_exit_code_else_zero",
)
for _place, (_name, _summary) in enumerate(COMMANDS.items()):
    _function = _LIBRARY_COMMANDS.get(_name, _name.replace("-", "_"))
    _module = "library" if _name in _LIBRARY_COMMANDS else _function
    app.command(
        f"sitefold._cli.{_module}:{_function}",
        name=[_name, "scrape"] if _name == "fetch" else _name,
        help=_summary,
        sort_key=_place,
    )


@app.command
def version() -> None:
    """Print the version."""
    print(VERSION)


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit code."""
    try:
        return int(app(arguments, exit_on_error=False, print_error=False))
    except CycloptsError as error:
        command = f"{arguments[0]} " if arguments and arguments[0] in COMMANDS else ""
        cause = str(error)
        if isinstance(error, UnusedCliTokensError):
            # The stray words may be the secret half of an unquoted header, so they are not shown.
            cause = "Too many arguments. Quote any value that holds a space."
        notice(f"sitefold: {cause} See sitefold {command}--help.")
        return WRONG_USAGE
    except SitefoldError as error:
        notice(f"sitefold: {error}")
        return WRONG_USAGE if isinstance(error, UsageError) else FAILED
    except KeyboardInterrupt:
        notice("sitefold: interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants; the flush at exit must not complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        notice(f"sitefold: {error}")
        return FAILED
    except UnicodeEncodeError as error:
        name = error.object[max(error.start - 20, 0) : error.end + 20]
        notice(f"sitefold: cannot write {name!a} as {error.encoding}: use UTF-8 names and locale")
        return FAILED


def main() -> None:
    # In an ASCII locale Python cannot name a file or read an argument that has an accent.
    if sys.getfilesystemencoding() == "ascii":
        command = [sys.executable, "-P", "-m", "sitefold", *sys.argv[1:]]
        os.execve(sys.executable, command, {**os.environ, "PYTHONUTF8": "1"})
    # Results are files in all but name, so the locale must not decide their encoding.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    # Imports and pages make many objects and few cycles, and at exit none needs to be looked for.
    gc.set_threshold(50_000)
    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)
