"""Fuzz a parser with atheris, which is guided by the coverage of sitefold's Python code.

    pip install atheris
    python fuzz/run.py sitemap -max_total_time=120

A finding is an input that raises anything but a SitefoldError, or breaks a target's assertion.
The search goes on after one, and keeps the shortest input for each line that raised. It stops at
an input that crashes the process or takes ten seconds. Name a saved input to run only that one.
Other arguments are libFuzzer's. Findings become tests in tests/faults/test_fuzz_findings.py.
"""

import re
import sys
import tempfile
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["sitefold"]):
    from targets import TARGETS

    from sitefold._model.errors import SitefoldError


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        raise SystemExit(f"usage: run.py {{{','.join(TARGETS)}}} [libFuzzer's arguments]")
    target, arguments = TARGETS[sys.argv[1]], sys.argv[2:]

    # libFuzzer ends the process itself, so the folder stays, with the findings.
    folder = Path(tempfile.mkdtemp(prefix=f"fuzz-{sys.argv[1]}-"))

    def check(data: bytes) -> None:
        try:
            target.check(data)
        except SitefoldError:
            pass
        except Exception as error:  # noqa: BLE001 - any other error is a finding
            _keep(folder, data, error)

    if all(argument.startswith("-") for argument in arguments):
        arguments += [_write_seeds(folder, target.seeds), _write_dictionary(folder, target.seeds)]
    limits = ["-timeout=10", "-max_len=4096", "-len_control=0", f"-artifact_prefix={folder}/"]
    atheris.Setup([sys.argv[0], *limits, *arguments], check)
    atheris.Fuzz()


def _keep(folder: Path, data: bytes, error: Exception) -> None:
    place = traceback.extract_tb(error.__traceback__)[-1]
    path = folder / f"finding-{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
    if not path.exists():
        print(f"FINDING {path}", *traceback.format_exception(error), sep="\n", file=sys.stderr)
    if not path.exists() or len(data) < path.stat().st_size:
        path.write_bytes(data)


def _write_seeds(folder: Path, seeds: list[bytes]) -> str:
    (folder / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        (folder / "corpus" / str(number)).write_bytes(seed)
    return str(folder / "corpus")


def _write_dictionary(folder: Path, seeds: list[bytes]) -> str:
    """The seeds' tags, attributes and words, since coverage does not see into C parsers."""
    pattern = rb'</?\w+>?|[\w-]+="[^"]{0,40}"|[\w:/.-]{3,24}'
    tokens = sorted({token for seed in seeds for token in re.findall(pattern, seed)})
    lines = ('"' + "".join(f"\\x{byte:02x}" for byte in token[:60]) + '"\n' for token in tokens)
    (folder / "dictionary").write_text("".join(lines), encoding="ascii")
    return f"-dict={folder / 'dictionary'}"


if __name__ == "__main__":
    main()
