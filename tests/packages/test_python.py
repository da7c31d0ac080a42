from pathlib import Path

import pytest

from sitefold._packages.package import package_in
from sitefold._packages.reference import Reference
from tests.support.projects import write_files


def api_of(files):
    write_files("site-packages", {f"kiln/{name}": text for name, text in files.items()})
    return package_in(Path("site-packages/kiln")).api()


def symbols_of(files):
    return {name: s for module in api_of(files).modules for name, s in module.symbols.items()}


def test_no_code_is_run():
    code = f"open({str(Path('ran').absolute())!r}, 'w')\ndef fire(): 'Heats.'\n"
    assert symbols_of({"__init__.py": code})["kiln.fire"].doc == "Heats."
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("code", "signature"),
    [
        ("def f(a, /, b=1, *, c: int = 2): ...", "def f(a, /, b=1, *, c: int = 2)"),
        ("async def f(*a: str, b, **c) -> int: ...", "async def f(*a: str, b, **c) -> int"),
        ("class f(Base):\n def __init__(self, a): ...", "class f(Base)\nf(a)"),
        ("class _B:\n def __init__(self, a): ...\nclass f(_B): ...", "class f(_B)\nf(a)"),
        ("class _B:\n def __init__(self, a): ...\n@dataclass\nclass f(_B): b: int", "class f(_B)"),
        ("class _P:\n def run(self, a): ...\n_p = _P()\nf = _p.run", "def run(a)"),
        ("f: int = 3", "f: int = 3"),
        ("def f(a: Annotated[int, Doc('How hot.')] = 1): ...", "def f(a: int = 1)"),
        ("try:\n def f(a): ...\nexcept ImportError:\n f = None", "def f(a)"),
        (
            "@overload\ndef f(a: int): ...\n@overload\ndef f(a: str): ...\ndef f(*a): ...",
            "def f(a: int)\ndef f(a: str)",
        ),
    ],
)
def test_signatures(code, signature):
    code = f"from typing import overload\n{code}"
    assert symbols_of({"__init__.py": code})["kiln.f"].signature == signature


def test_a_module_of_only_star_imports_offers_their_names():
    files = {"__init__.py": "", "_a.py": "def f(): ...", "b.py": "from ._a import *"}
    assert list(symbols_of(files | {"c.py": "from ._a import *\nX = 1"})) == [
        "kiln.b.f",
        "kiln.c.X",
    ]


DOCUMENTED = "def f(): 'Heats.'"


@pytest.mark.parametrize(
    "files",
    [
        {"__init__.py": "from ._core import f", "_core.py": DOCUMENTED},
        {"__init__.py": "from ._a import *", "_a.py": "from ._b import *", "_b.py": DOCUMENTED},
        {"__init__.py": DOCUMENTED, "__init__.pyi": "def f() -> int: ..."},
        {"__init__.py": "def g(): 'Heats.'\nf = g"},
        {"__init__.py": "def g(): 'Heats.'\ndef f(): ...\nf.__doc__ = g.__doc__"},
        {"__init__.py": "def g(): 'Heats.'\n@functools.wraps(g)\ndef f(): ..."},
        {"__init__.py": "f = property(g, doc='Heats.')"},
        {"__init__.py": "#: Heats.\nf = 3"},
        {"__init__.py": "from .f import f", "f.py": DOCUMENTED},
        {"__init__.py": f"if TYPE_CHECKING:\n def f(): ...\nelse:\n {DOCUMENTED}"},
        {"__init__.py": f"{DOCUMENTED}\ndef g(): 'Cools.'", "__init__.pyi": "def g(): ...\nf = g"},
        {"__init__.py": f"def g(): 'Is missing.'\nif x:\n f = g\nelse:\n {DOCUMENTED}"},
        {"__init__.pyi": "def f(): ...", "_core.abi3.so": b"\x7f\0f()\n--\n\nHeats.\0"},
        {"__init__.pyi": "def f(): ...", "_add_newdocs.py": "add_newdoc('kiln', 'f', 'Heats.')"},
        {"__init__.py": b"# coding: latin-1\r\n# \xe9\r\ndef f():\r\n 'Heats.'\r\n"},
    ],
)
def test_a_name_has_its_own_docstring_wherever_that_is(files):
    assert symbols_of(files)["kiln.f"].doc == "Heats."


def test_a_compiled_text_is_not_given_to_a_namesake():
    stub = "class A:\n def close(self): ...\nclass B:\n def close(self): ...\n"
    symbols = symbols_of({"__init__.pyi": stub, "_core.so": b"\0close()\n--\n\nCloses an A.\0"})
    assert symbols["kiln.B"].members["close"].doc == ""


def test_a_compiled_module_without_a_stub_says_so():
    (page,) = Reference(api_of({"__init__.py": "", "fast.cpython-312-darwin.so": b""})).pages()
    assert page.title == "kiln.fast" and "has no stub" in page.markdown


def test_what_is_public():
    write_files("site-packages", {"clay/__init__.py": "def wedge(): ...\ndef knead(): ..."})
    files = {
        "__init__.py": "import os\nfrom .a import fire\nfrom clay import knead, wedge as wedge",
        "a.py": "from .b import cool\nlog = logging.getLogger()\ndef fire(): ...\ndef _ash(): ...",
        "b.py": "from .a import *\n__all__ = ['cool']\ndef cool(): ...\ndef helper(): ...",
        "_c.py": "def hidden(): ...",
        "tests/test_a.py": "def test(): ...",
    }
    assert set(symbols_of(files)) == {"kiln.fire", "kiln.wedge", "kiln.a.fire", "kiln.b.cool"}


def test_a_definition_is_written_once_and_every_name_leads_to_it():
    code = """
        class _Base:
            def open(self): "Opens the door."
        class Oven(_Base):
            def fire(self): "Heats."
        class Gas(Oven):
            def fire(self, valve): ...
        """
    reference = Reference(api_of({"__init__.py": "from .ovens import *", "ovens.py": code}))
    names, text = reference.names(), "".join(page.markdown for page in reference.pages())
    assert text.count("Opens the door.") == text.count("Heats.") == 1
    assert names["kiln.ovens.Gas.open"] == ["api/kiln.Oven#kiln.Oven.open"]
    assert names["kiln.Gas.fire"] == ["api/kiln.Gas#kiln.Gas.fire", "api/kiln.Oven#kiln.Oven.fire"]


def test_an_override_has_the_docstring_of_a_private_base():
    code = "class _Box:\n def shut(self): 'Closes.'\nclass Oven(_Box):\n def shut(self, now): ..."
    (page,) = Reference(api_of({"__init__.py": code})).pages()
    assert page.markdown.endswith("def shut(now)\n```\n\nCloses.\n\n")


def test_circles_end_and_a_broken_file_is_named():
    files = {
        "__init__.py": "from .a import x\nclass A(B): ...\nclass B(A): ...\np = q\nq = p",
        "a.py": "from kiln import x",
        "broken.py": "def (",
    }
    api = api_of(files)
    assert {"kiln.A", "kiln.B"} <= Reference(api).names().keys()
    assert [Path(file).name for file in api.unread] == ["broken.py"]
