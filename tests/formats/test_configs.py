"""Configs that are programs are read as far as they are plain data."""

import json
import random

import pytest

from sitefold._formats.configs import load_config, lookup


def test_any_json_reads_the_same_as_javascript():
    rng = random.Random(0)

    def value(depth):
        text = "".join(rng.choices("ab /*'\"`,:[{}]\\", k=rng.randrange(6)))
        if not depth or rng.random() < 0.3:
            return rng.choice([text, True, False, None])
        items = [value(depth - 1) for _ in range(rng.randrange(4))]
        return items if rng.random() < 0.5 else {f"k{n}": one for n, one in enumerate(items)}

    for _ in range(300):
        data = value(4)
        assert load_config("a.js", f"// It's data.\nexport default {json.dumps(data)};") == data


def test_code_reads_as_nothing_and_spoils_no_data_beside_it():
    script = """
    const url = 'https://a.example', b = process.env.B ?? "c";
    module.exports = async () => ({
      url, match: /['"]/g, run(x) { return [x, `${x}`] }, title: name + "!", items: [f(), 'd'],
    })"""
    config = load_config("a.ts", script)
    assert (config["url"], config["title"], config["items"]) == (
        "https://a.example",
        None,
        [None, "d"],
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.js", "export default " + "[" * 5000),
        ("a.js", "const a = [...a, ...a, ...a]; export default a"),
        ("a.py", "a = [1]\n" + "a += a\n" * 200),
        ("a.py", "a = 'a b c d'.split()\nb = " + "[" * 40 + "f'{c}{c}'" + " for c in a]" * 40),
        (
            "a.yml",
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
        ),
    ],
    ids=["nested", "spread", "doubled", "looped", "aliased"],
)
def test_a_config_that_multiplies_itself_is_read_in_bounded_steps(name, text):
    assert lookup(load_config(name, text), "**.missing") == []
