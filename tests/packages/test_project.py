from pathlib import Path

import pytest

from sitefold._model.errors import UsageError
from sitefold._packages.origins import docs_site_of, repository_of, tag_of
from sitefold._packages.package import Links
from sitefold._packages.project import dependencies, environment_of
from tests.support.projects import SITE, declare, install_npm, install_python, kiln, write_files


def found():
    return dependencies(Path.cwd(), environment_of(Path.cwd()))


PYPROJECT = """
[project]
name = "my_app"
dependencies = ["A[x]>=1"]
optional-dependencies = { all = ["My-App[more]"] }
[dependency-groups]
dev = ["b; os_name == 'nt'", { include-group = "x" }]
"""


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": PYPROJECT},
        {"pyproject.toml": "[tool.poetry.dependencies]\npython = '3'\na = '1'\nb = { path = '.' }"},
        {"requirements.txt": "\ufeffA == 1 # why\r\n\r\n  b\r\n--index-url x\r\n./c\r\n".encode()},
        {"requirements.txt": "a==1\r\nb==2\r\n".encode("utf-16")},
        {"requirements.txt": "-r x/y.txt\nb @ file:///b", "x/y.txt": "a\n-r ../requirements.txt"},
        {"requirements.txt": "a==1 \\\n  --hash=x\n  # via app\nc==1\n  # via\n  #  a\n  #  b\nb"},
        {"requirements.txt": "a\n-e git+file:///b#egg=b"},
        {
            "package.json": {
                "dependencies": {"a": "1"},
                "devDependencies": {"@types/a": "", "b": ""},
            }
        },
        {
            "package.json": {"dependencies": {"a": "1", "../up": "1"}},
            "pnpm-workspace.yaml": "packages: ['apps/**', '!apps/old']",
            "apps/old/package.json": {"dependencies": {"c": "1"}},
            "apps/web/package.json": {"dependencies": {"a": "1", "b": "1"}},
        },
    ],
)
def test_the_direct_dependencies(files):
    write_files(".", files)
    assert [dependency.name for dependency in found()] == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "text"),
    [("pyproject.toml", "[project"), ("pyproject.toml", "project = 1"), ("package.json", "{,}")],
)
def test_a_damaged_manifest_is_named(name, text):
    write_files(".", {name: text})
    with pytest.raises(UsageError, match=name):
        found()


def test_pnpm_keeps_a_packages_dependencies_beside_it():
    store = "node_modules/.pnpm/glaze@2.0.0/node_modules"
    install_npm("glaze", "2.0.0", {"index.d.ts": "export * from 'slip';"}, modules=store)
    install_npm("slip", "1.0.0", {"index.d.ts": "export function dip(): void;"}, modules=store)
    Path("node_modules/glaze").symlink_to(Path(store, "glaze").absolute())
    declare(npm=["glaze"])
    ((_, package, _),) = found()
    assert (package.version, list(package.api().modules[0].symbols)) == ("2.0.0", ["dip"])


def test_a_requirement_without_a_name_is_known_by_where_it_was_installed_from():
    for name, url in (("kiln", "https://code.example/k.git"), ("urn", Path.cwd().as_uri() + "/u")):
        install_python(name, "1", {})
        write_files(SITE, {f"{name}-1.dist-info/direct_url.json": {"url": url}})
    write_files(".", {"requirements.txt": "git+https://code.example/k.git@v1\n-e ./u[x]\n-e ."})
    assert [dependency.name for dependency in found()] == ["kiln", "urn"]


@pytest.mark.parametrize(
    ("hook", "text", "root", "module"),
    [
        ("k.pth", "{}/lib", "lib", "pottery/kiln/__init__.py"),
        ("k.pth", "{}", ".", "kiln.py"),
        (
            "k.py",
            "MAPPING: dict[str, str] = {{'kiln.gas': '{}/py/kiln/gas'}}",
            "py",
            "kiln/gas/a.py",
        ),
        ("k.py", "F.map_module('kiln', '{}/py/kiln/__init__.py')", "py", "kiln/__init__.py"),
    ],
)
def test_an_editable_install_is_read_where_its_hook_points(hook, text, root, module):
    source = Path("source").absolute()
    write_files(source, {"pyproject.toml": "", "noxfile.py": "", f"{root}/{module}": ""})
    install_python("kiln", "1", {hook: text.format(source)})
    origin = {"url": source.as_uri(), "dir_info": {"editable": True}}
    write_files(SITE, {"kiln-1.dist-info/direct_url.json": origin})
    declare("kiln")
    assert [(d.package.root, d.package.files) for d in found()] == [(source / root, [module])]


def test_an_editable_install_by_an_older_pip():
    write_files("source", {"kiln.py": "", "kiln.egg-info/PKG-INFO": "Name: kiln\nVersion: 1"})
    write_files(SITE, {"kiln.egg-link": f"{Path('source').absolute()}\n."})
    declare("kiln")
    assert [(d.package.version, d.package.files) for d in found()] == [("1", ["kiln.py"])]


def test_an_editable_install_and_a_package_of_parts():
    write_files("kiln/src", kiln())
    origin = {"url": Path("kiln").absolute().as_uri(), "dir_info": {"editable": True}}
    install_python("kiln", "1", {"kiln.pth": ""})
    write_files(SITE, {"kiln-1.dist-info/direct_url.json": origin})
    install_python("wheel", "1", {}, "Requires-Dist: wheel-slim==1")
    install_python("wheel-slim", "1", {"wheel/__init__.py": ""})
    declare("kiln", "wheel")
    assert [d.package.files for d in found()] == [["kiln/__init__.py"], ["wheel/__init__.py"]]


@pytest.mark.parametrize(
    ("label", "address", "origin"),
    [
        ("repository", "ann/kiln", ("https://github.com/ann/kiln", "")),
        ("repository", "gitlab:ann/kiln", ("https://gitlab.com/ann/kiln", "")),
        ("repository", "git+ssh://git@code.example/k.git", ("https://code.example/k.git", "")),
        ("repository", "git@code.example:ann/k.git", ("https://code.example/ann/k.git", "")),
        (
            "source",
            "https://u:p@code.example:8443/k/tree/v1/x",
            ("https://code.example:8443/k", "x"),
        ),
        ("issues", "https://github.com/ann/kiln/issues", ("https://github.com/ann/kiln", "")),
        ("funding", "https://github.com/sponsors/ann", None),
        ("source", "file:///home/ann/kiln", None),
        ("source", "ext::sh -c id", None),
    ],
)
def test_a_repository_is_always_an_https_address(label, address, origin):
    assert repository_of(Links({label: address})) == origin


def test_a_repositorys_front_page_is_no_docs_site():
    assert docs_site_of(Links({"homepage": "https://github.com/ann/kiln#readme"})) == ""
    links = Links({"homepage": "https://kiln.example", "docs": "http://docs.kiln.example/"})
    assert docs_site_of(links) == "https://docs.kiln.example/"


@pytest.mark.parametrize(
    ("tags", "tag"),
    [
        ("v1.2.30 v11.2.3 v1.2.3rc1 v0.1.2.3 v1.23 v1.2.3", "v1.2.3"),
        ("rel_1_2_3", "rel_1_2_3"),
        ("v1.2.3 @pottery/kiln@1.2.3", "@pottery/kiln@1.2.3"),
        ("glaze-v1.2.3 kiln-v1.2.3", "kiln-v1.2.3"),
        ("glaze@1.2.3 kiln-core@1.2.3 v1.2 v12.3 v0-1.2.3", None),
    ],
)
def test_the_tag_of_a_version(tags, tag):
    assert tag_of("@pottery/kiln", "1.2.3", tags.split()) == tag


def test_a_symlink_is_followed_only_to_the_same_file_of_an_installed_copy(tmp_path):
    secret = '"""SECRET"""\ndef key(): "SECRET"'
    write_files(tmp_path, {"home/a/notes.md": "SECRET", "home/keys.py": secret})
    write_files(tmp_path, {"cache/a/oven.py": "def fire(): ...", "cache/a-1.dist-info/WHEEL": ""})
    links = {
        "a/notes.md": "home/a/notes.md",
        "a/keys.py": "home/keys.py",
        "a/oven.py": "cache/a/oven.py",
    }
    install_python("a", "1", {"a/__init__.py": "from .keys import key", **dict.fromkeys(links, "")})
    for name, target in links.items():
        Path(SITE, name).unlink()
        Path(SITE, name).symlink_to(tmp_path / target)
    declare("a")
    package = found()[0].package
    assert package.files == ["a/__init__.py", "a/oven.py"]
    assert [name for module in package.api().modules for name in module.symbols] == ["a.oven.fire"]
