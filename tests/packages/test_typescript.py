from pathlib import Path

import pytest

from sitefold._packages.package import NpmPackage
from sitefold._packages.reference import Reference
from tests.support.projects import install_npm

DIP = "/** Lowers the pot. */\n"


def api_of(files, **manifest):
    install_npm("glaze", "1.0.0", files, **manifest)
    return NpmPackage.installed("glaze", Path.cwd()).api()


def symbols_of(files, **manifest):
    return {name: s for m in api_of(files, **manifest).modules for name, s in m.symbols.items()}


@pytest.mark.parametrize(
    "index",
    [
        f"{DIP}export declare function dip(): void;",
        f"{DIP}export declare const dip: () => void;",
        f"{DIP}declare function d(): void;\nexport {{ d as dip }};",
        f"{DIP}export default function dip(): void;",
        f"export = g;\ndeclare namespace g {{\n{DIP}function dip(): void;\n}}",
        f"{DIP}export interface dip<in out T = any> {{ a: import('x').Y<T> }}",
        f"declare module 'glaze' {{\n{DIP}function dip(): void;\n}}",
        "export type * from './inner.js';",
        "export { dip } from '#inner';",
        "import { dip as d } from './inner';\nexport { d as dip };",
        "\ufeff/**\r\n * Lowers the pot.\r\n */\r\nexport function dip(): void;\r\n",
    ],
)
def test_an_export_has_its_comment(index):
    inner = f"export * from './index';\n{DIP}export function dip(): void;"
    files = {"index.d.ts": index, "inner.d.ts": inner}
    assert symbols_of(files, imports={"#*": "./*.js"})["dip"].doc == "Lowers the pot."


@pytest.mark.parametrize(
    ("declaration", "members"),
    [
        ("interface T extends Base { c: 1 }", "abc"),
        (
            "class T { c(): void; private d; protected e(): void; _f: 1; /** @internal */ g: 1 }",
            "c",
        ),
        ("type T = Readonly<Omit<Base, 'a'> & { c: 1 }>", "bc"),
        ("type T = Pick<Base, 'a'>", "a"),
        ("type T = Loose<Base>", "ab"),
        ("type T = Promise<Base>", ""),
        ("function T(): Base", ""),
        ("const T: Base", "ab"),
        ("enum T { a, b = 2 }", "ab"),
    ],
)
def test_members(declaration, members):
    shared = "interface Base { a: 1; b(): void }\ntype Loose<O> = { [K in keyof O]?: O[K] };"
    symbol = symbols_of({"index.d.ts": f"{shared}\nexport declare {declaration}"})["T"]
    assert sorted(symbol.all_members) == list(members)


def test_entry_points_and_the_types_that_signatures_name():
    files = {
        "dist/main.d.mts": "export function main(): void;",
        "dist/tools/brush.d.ts": "type Options = { wet: 1 };\nexport let brush: Options;",
    }
    exports = {".": {"import": "./dist/main.mjs"}, "./tools/*": "./dist/tools/*.js", "./x": None}
    api = api_of(files, exports=exports)
    assert [(module.name, list(module.symbols)) for module in api.modules] == [
        ("glaze", ["main"]),
        ("glaze/tools/brush", ["brush", "Options"]),
    ]


def test_one_module_may_be_declared_in_several_files():
    files = {
        "index.d.ts": "/// <reference path='a' />\ndeclare module 'glaze' { class B { b: 1 } }",
        "a.d.ts": "declare module 'glaze' { class A extends B {} }",
    }
    assert {"A.b", "B.b"} <= Reference(api_of(files)).names().keys()


def test_an_addition_to_another_package_does_not_hide_it():
    install_npm("slip", "1.0.0", {"index.d.ts": f"{DIP}export function dip(): void;"})
    index = "export { dip } from 'slip';\ndeclare module 'slip' { interface Extra {} }"
    assert list(symbols_of({"index.d.ts": index})) == ["dip"]


def test_without_exports_the_files_at_the_top_are_entry_points():
    assert list(symbols_of({"tools.d.ts": "export function dip(): void;"})) == ["dip"]


def test_types_come_from_other_packages_and_from_additions_to_a_module():
    install_npm(
        "@types/core", "1.0.0", {"index.d.ts": f"export interface Pot {{\n{DIP}dip(): 1 }}"}
    )
    index = """
        /// <reference path="./more.d.ts" />
        import * as core from "core";
        export = g;
        declare namespace g { interface Pot extends core.Pot {} }
        """
    more = "declare module './index' { interface Pot { dry(): void } }"
    install_npm("@types/glaze", "1.0.0", {"index.d.ts": index, "more.d.ts": more})
    assert {"Pot.dip", "Pot.dry"} <= Reference(api_of({})).names().keys()


def test_a_workspace_packages_components_are_read_from_tsx():
    card = f"{DIP}export function Card() {{ return <p>It's wet</p> }}\nexport const size = 1;"
    symbols = symbols_of({"index.ts": "export * from './Card';", "Card.tsx": card})
    assert list(symbols) == ["Card", "size"] and symbols["Card"].signature == "function Card()"


def test_an_installed_package_cannot_export_the_users_sources():
    Path("keys.ts").write_text("export const key = 'hunter2';")
    assert list(symbols_of({"index.d.ts": "export * from '../../keys'; export let a: 1"})) == ["a"]


def test_without_exports_plugins_are_read_but_no_other_folder():
    files = {
        f"{path}.d.ts": "export function dip(): void;" for path in ("index", "plugin/a", "x/b")
    }
    assert [module.name for module in api_of(files).modules] == ["glaze", "glaze/plugin/a"]
