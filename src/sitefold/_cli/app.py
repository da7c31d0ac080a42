"""The `sitefold` command. A subcommand's module is imported only when it runs."""

import gc
import io
import os
import sys

from cyclopts import App, CycloptsError, Group, Parameter, UnusedCliTokensError

from sitefold._cli.console import FAILED, INTERRUPTED, WRONG_USAGE, notice
from sitefold._model.errors import SitefoldError, UsageError
from sitefold._model.version import VERSION

JOBS = {
    "Publish your site for agents": {
        "build": "Turn a site, a folder or a repository into a mirror, or update one.",
        "serve": "Serve a mirror: HTML to browsers, Markdown to agents.",
        "deploy": "Write the web server's config and a nightly rebuild for a mirror.",
        "verify": "Check that a mirror's files are as the build wrote them.",
        "llms-txt": "Write only an llms.txt, linking to the live pages.",
        "init": "Ask a few questions and write sitefold.yaml.",
    },
    "Give your agent a manual": {
        "sync": "Add a manual for each of a project's dependencies, at the installed version.",
        "add": "Build a manual into your library.",
        "list": "Show the manuals in your library.",
        "update": "Bring your library's manuals up to date.",
        "remove": "Delete a manual from your library.",
        "search": "Search a manual or a mirror, offline.",
        "read": "Print a name's reference, a page or a section of a manual.",
        "outline": "Print a manual's table of contents, or a page's headings.",
        "mcp": "Let an agent search and read manuals, and fetch pages, over MCP.",
    },
    "Feed a RAG store": {
        "changes": "Print the pages and chunks that a build added, changed or removed.",
        "convert": "Turn documents, HTML and WARC files into JSONL. Run it again to resume.",
        "api": "Scrape and crawl over HTTP, on Firecrawl's and Web2LLM's routes.",
    },
    "Read one page": {
        "fetch": "Print a URL, a file or standard input as Markdown.",
        "inspect": "Show why a page was fetched or refused, and what was dropped from it.",
    },
}
COMMANDS = {name: summary for job in JOBS.values() for name, summary in job.items()}
# Any other command has a module of its own.
_MODULES = {
    **dict.fromkeys(("add", "list", "update", "remove"), "library"),
    **dict.fromkeys(("search", "read", "outline"), "reading"),
    **dict.fromkeys(("serve", "api", "mcp"), "servers"),
}

app = App(
    name="sitefold",
    help="Turn any page or website into Markdown, llms.txt, a RAG corpus and a static mirror.",
    version=VERSION,
    help_format="plaintext",
    group_commands=Group("About sitefold", sort_key=len(JOBS)),
    default_parameter=Parameter(negative=()),
    suppress_keyboard_interrupt=False,
    result_action="return_int_as_exit_code_else_zero",
)


def _add_commands() -> None:
    for rank, (title, commands) in enumerate(JOBS.items()):
        group = Group(title, sort_key=rank)
        for place, (name, summary) in enumerate(commands.items()):
            function = "list_manuals" if name == "list" else name.replace("-", "_")
            module = _MODULES.get(name, function)
            app.command(
                f"sitefold._cli.{module}:{function}",
                name=name,
                help=summary,
                group=group,
                sort_key=place,
            )


_add_commands()
app.command("sitefold._cli.fetch:fetch", name="scrape", show=False)


@app.command
def version() -> None:
    """Print the version."""
    print(VERSION)


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit code."""
    try:
        return int(app(arguments, exit_on_error=False, print_error=False))
    except CycloptsError as error:
        notice(f"sitefold: {_usage_message(error, arguments)}")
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


def _usage_message(error: CycloptsError, arguments: list[str]) -> str:
    command = f"{arguments[0]} " if arguments and arguments[0] in COMMANDS else ""
    cause = str(error)
    if isinstance(error, UnusedCliTokensError):
        # The stray words may be the secret half of an unquoted header, so they are not shown.
        cause = "Too many arguments. Quote any value that holds a space."
    return f"{cause} See sitefold {command}--help."


def main() -> None:
    # In an ASCII locale Python cannot name a file or read an argument that has an accent.
    if sys.getfilesystemencoding() == "ascii":
        command = [sys.executable, "-P", "-m", "sitefold", *sys.argv[1:]]
        os.execve(sys.executable, command, {**os.environ, "PYTHONUTF8": "1"})
    # Results are often redirected to a file, so the locale must not decide their encoding.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    # Imports and pages make many objects and few cycles: collect rarely, and not at all at exit.
    gc.set_threshold(50_000)
    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)
