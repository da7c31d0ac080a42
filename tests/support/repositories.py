"""Folders of sources to build, and what a build made of them."""

import re
import subprocess
from pathlib import Path


def write(files, root="tide"):
    for name, text in files.items():
        Path(root, name).parent.mkdir(parents=True, exist_ok=True)
        Path(root, name).write_text(text, encoding="utf-8")
    return root


def doc(title, more="", fields=""):
    return f"---\n{fields}\n---\n" * bool(fields) + f"# {title}\n\nAll about {title}. {more}\n"


def git(*arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    done = subprocess.run(
        ["git", "-C", "tide", *identity, *arguments], capture_output=True, check=True
    )
    return done.stdout.decode().strip()


def commit():
    git("init")
    git("add", ".")
    git("commit", "-m", "One")


def outline():
    index = Path("dist/llms.txt").read_text()
    return " ".join(re.findall(r"(?m)^(#+ .*|(?<=^)- \[[^\]]*)", index)).replace("- [", "")
