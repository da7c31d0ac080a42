import dataclasses
import json
import os
import random
import subprocess
import sys
import traceback
from contextlib import suppress
from pathlib import Path

import pytest

from sitefold._config.environment import environment
from sitefold._config.keys import NAMES, TYPES
from sitefold._config.loading import load_settings, override
from sitefold._model.errors import UsageError
from sitefold._model.settings import SectionRule, Settings

FACSIM = (Path(__file__).parent / "facsim.yaml").read_text(encoding="utf-8")


def load(config=None, dotenv=None, **flags):
    for name, text in (("sitefold.yaml", config), (".env", dotenv)):
        if text is not None:
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_settings(**flags)


def refusal(config=None, dotenv=None, **flags):
    with pytest.raises(UsageError) as raised:
        load(config, dotenv, **flags)
    shown = traceback.format_exception(raised.value, limit=0)
    assert "s3cret" not in "".join(shown)
    return str(raised.value)


def test_with_nothing_given_the_defaults_hold_and_no_parser_is_imported():
    assert load(limit=None, include=[], output="") == Settings()
    script = (
        "import sys; from sitefold._config.loading import load_settings; load_settings();"
        "sys.exit(bool({'yaml', 'dotenv'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_flags_outrank_variables_then_dotenv_then_the_file(monkeypatch):
    monkeypatch.setenv("SITEFOLD_LIMIT", "3")
    monkeypatch.setenv("SITEFOLD_CRAWL__MAX_DEPTH", "3")
    crawl = load(
        "crawl: {max_pages: 1, max_depth: 1, concurrency: 1, max_retries: 1}",
        "SITEFOLD_LIMIT=2\nSITEFOLD_MAX_DEPTH=2\nSITEFOLD_CRAWL_CONCURRENCY=2",
        limit=4,
    ).crawl
    assert (crawl.max_pages, crawl.max_depth, crawl.concurrency, crawl.max_retries) == (4, 3, 2, 1)


def test_false_and_zero_are_given():
    settings = load("enrich: {enabled: true}", enrich=False, delay=0)
    assert (settings.enrich.enabled, settings.crawl.request_delay_seconds) == (False, 0)


def test_override_changes_only_what_it_names():
    changed = override(load(limit=5), output=Path("out"), exclude="^/old")
    assert (changed.crawl.max_pages, changed.output.dir) == (5, "out")
    assert changed.crawl.exclude_patterns == ("^/old",)


def test_every_default_can_be_written_in_the_file():
    assert load(json.dumps(dataclasses.asdict(Settings()))) == Settings()


def test_a_setting_has_one_name_in_the_file_in_variables_and_as_a_keyword():
    assert len(NAMES) == len(TYPES)
    defaults = {name: getattr(getattr(Settings, s), key) for name, (s, key) in NAMES.items()}
    assert load(json.dumps(defaults)) == Settings()
    wanted = load("", limit=5, output="out", enrich=True, select="main", outline_summary="Hi")
    assert wanted == load("limit: 5\noutput: out\nenrich: yes\nselect: main\noutline_summary: Hi")
    assert wanted == load(
        "crawl: {limit: 5}\noutput: {dir: out}\nenrich: {enabled: true}",
        "SITEFOLD_SELECT=main\nSITEFOLD_OUTLINE_SUMMARY=Hi",
    )


def test_the_file_is_named_by_flag_or_variable(monkeypatch):
    for name in ("a", "b", "sitefold.yml"):
        Path(name).write_text(f"cache: {{brand: {name}}}", encoding="utf-8")
    assert load_settings().cache.brand == "sitefold.yml"
    monkeypatch.setenv("SITEFOLD_CONFIG", "a")
    assert (load_settings().cache.brand, load_settings("b").cache.brand) == ("a", "b")
    with pytest.raises(UsageError, match="Cannot read the config file c: No such file"):
        load_settings("c")


def test_facsims_config_loads_and_its_stock_selectors_count_as_unset():
    notices = []
    settings = load(FACSIM, notify=notices.append)
    assert settings.source.base_url == "https://www.example.com"
    assert settings.cache.audiences == ("GPT", "Claude", "Gemini", "Llama")
    assert (settings.crawl.max_pages, settings.crawl.exclude_patterns[4]) == (500, r"\?")
    assert settings.extract == dataclasses.replace(Settings().extract, min_content_words=20)
    (notice,) = notices
    assert "extract.content_selectors and extract.strip_selectors" in notice


def test_an_edited_selector_list_is_used():
    extract = load(FACSIM.replace('"article", ', "")).extract
    assert (len(extract.content_selectors), extract.strip_selectors) == (5, ())


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \t\n\n"),
        lambda text: f"---\n{text}policy:\noutline:\n  # nothing yet\n",
        lambda text: text.replace("crawl:", "Crawl :").replace("max_pages", "MAX-Pages"),
        lambda text: (
            text.replace(" true", " Yes").replace("false", "OFF").replace("500", '" 500 "')
        ),
        lambda text: text.replace("https://", ""),
        lambda text: text.replace(" ", "\xa0"),
    ],
)
def test_a_file_as_people_save_it_equals_the_clean_one(save):
    assert load(save(FACSIM)) == load(FACSIM)


@pytest.mark.parametrize("text", ["", "# only a comment\n", "---\n", "crawl:\n  max_pages:\n"])
def test_an_empty_file_gives_the_defaults(text):
    assert load(text) == Settings()


def test_text_that_yaml_would_retype_stays_text():
    cache = load("cache: {brand: No, site_name: 3.10}").cache
    assert (cache.brand, cache.site_name) == ("No", "3.10")


def test_sections_and_headers_in_each_form():
    settings = load(
        "outline:\n  sections:\n  - {Title: API, match: ^/api}\n  - {title: 2, match: [a, b]}\n"
        "crawl:\n  headers:\n  - X-A: 1\n  - 'X-B:  two '\n"
    )
    assert settings.outline.sections == (
        SectionRule(title="API", match=("^/api",)),
        SectionRule(title="2", match=("a", "b")),
    )
    assert settings.crawl.headers == ("X-A: 1", "X-B: two")
    assert load(header={"X-C": "3"}).crawl.headers == ("X-C: 3",)


@pytest.mark.parametrize(
    ("typed", "items"),
    [('["a", "b{1,2}"]', ("a", "b{1,2}")), ("[0-9]{1,2}", ("[0-9]{1,2}",)), ("a\n\nb", ("a", "b"))],
)
def test_a_list_in_a_variable(monkeypatch, typed, items):
    monkeypatch.setenv("SITEFOLD_EXCLUDE", typed)
    assert load().crawl.exclude_patterns == items


def test_addresses_get_a_scheme_and_the_published_one_loses_its_password():
    settings = load(source_url="localhost:8000", base_url="me:s3cret@LLM.example/d/", proxy="p:1")
    assert settings.source.base_url == "http://localhost:8000"
    assert (settings.cache.base_url, settings.crawl.proxy) == (
        "https://llm.example/d",
        "http://p:1",
    )


def test_langchains_name_for_gemini():
    assert load(llm_provider="Google_GenAI").enrich.provider == "gemini"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("delay: 1\nlimt: 5", "line 2: limt is not a setting. Did you mean limit?"),
        ("limit: 1\ncrawl: {max_pages: 2}", "max_pages repeats sitefold.yaml line 1: limit."),
        ("exclude: '[\"a\", b]'", "starts like a JSON array"),
        ("user_agent: bøt", "printable ASCII"),
        ("base_url: a.example/?b", "without a query"),
        ('output: "C:\\0"', "must be a path"),
        ("limit: many", "line 1: limit must be a whole number, 1 or more"),
        ("output: [a]", "output has a list or mapping where one value belongs"),
        ("crawl:\n  max_page: 5", "crawl.max_page is not a setting. Did you mean max_pages?"),
        ("crawl:\n  robots: ignore", "Remove the indentation before robots."),
        ("crawl:\n  output:\n    dir: x", "Remove the indentation before output."),
        ("\ncrawls:\n  max_pages: 5", "line 2: crawls is not a setting. Did you mean crawl?"),
        ("crawl:\n  max_pages: many", "line 2: crawl.max_pages must be a whole number, 1 or more"),
        ("crawl:\n  timeout_seconds: inf", "must be a number of seconds above 0"),
        ("policy:\n  robots: obey", "one of ignore, report_only, respect, not 'obey'"),
        ("enrich:\n  enabled: maybe", "must be true or false"),
        ("enrich:\n  provider: groq", "choose openai and set OPENAI_BASE_URL"),
        ("output:\n  index_twin: ../x.md", "a plain file name"),
        ("crawl:\n  exclude_patterns: ['*.pdf']", "write .* and not *"),
        ('crawl:\n  exclude_patterns: ["\\.pdf"]', "in single quotes"),
        ("crawl:\n\tmax_pages: 1", "line 2 is not valid YAML"),
        ("extract:\n  strip_selectors:\n    - #ad", "line 3: # starts a comment"),
        ("extract:\n  strip_selectors: #ad", "line 2: # starts a comment"),
        ("extract:\n  strip_selectors:\n    - [hidden]", "in single quotes"),
        ("outline:\n  sections:\n    - {title: A, matches: b}", "(one has title, matches)"),
        ("source: a.example", "source is not a setting. Did you mean source_url?"),
        ('exclude: "\\bdraft"', "became a backspace. Put it in single quotes"),
        ("- a", "the file must hold lines like"),
        ("crawl: {headers: &a [*a]}", "nested too deeply"),
        pytest.param("[" * 100_000, "too deep", id="deep"),
        pytest.param("#" * 2_000_000, "larger than 1 MiB", id="large"),
        (b"cache: {brand: caf\xe9}", "Save it as UTF-8"),
        ("crawl:\n  headers: ['Bearer s3cret']", '"Name: value"'),
        ("crawl:\n  headers: 'A: s3cret", "is not valid YAML"),
        ("crawl:\n  headers: *s3cret", "is not valid YAML"),
        ("crawl:\n  proxy: socks5://me:s3cret@host", "an HTTP proxy's address"),
        ("source:\n  base_url: me:s3cret@two words", "must be a web address"),
    ],
)
def test_a_wrong_file_names_the_place_and_the_remedy(config, message):
    assert message in refusal(config)


def test_a_wrong_flag_or_variable_is_named():
    assert refusal(limt=1) == "limt is not a setting. Did you mean limit?"
    assert refusal(header=["A: s3cret\r\nB: c"]).startswith("--header must")
    assert refusal(include=["("]).startswith("--include has")
    assert refusal(dotenv="SITEFOLD_TIMEOUT=soon").startswith("SITEFOLD_TIMEOUT in .env must")
    assert "Save it as UTF-8" in refusal(dotenv="A=s3cret".encode("utf-16"))


def test_a_mistyped_variable_gets_a_notice_without_its_value():
    notices = []
    load(dotenv="SITEFOLD_HEADR=s3cret\nOTHER_APP=1", notify=notices.append)
    assert notices == [
        "SITEFOLD_HEADR in .env is not a setting and is ignored. Did you mean SITEFOLD_HEADER?"
    ]


def test_web2llms_dotenv(monkeypatch):
    for name in ("USER_AGENT", "REQUEST_TIMEOUT", "MAX_RETRIES", "OUTPUT_DIR", "API_PORT"):
        monkeypatch.delenv(name, raising=False)
    settings = load(
        dotenv='\ufeffUser_Agent = "bot/1 (x)"\r\n\r\nexport REQUEST_TIMEOUT=7 # seconds\r\n'
        "MAX_RETRIES=9\r\nSITEFOLD_MAX_RETRIES=1\r\nOUTPUT_DIR=./saved\r\nAPI_PORT=8001 \r\n"
        "SITEFOLD_LIMIT=\r\n"
    )
    crawl = settings.crawl
    assert (crawl.user_agent, crawl.timeout_seconds, crawl.max_retries) == ("bot/1 (x)", 7, 1)
    assert settings.output.dir == "dist"
    assert (environment()["OUTPUT_DIR"], environment()["API_PORT"]) == ("./saved", "8001")
    assert "API_PORT" not in os.environ


def test_a_no_break_space_in_dotenv_is_a_space():
    assert load(dotenv='SITEFOLD_HEADER="X-A:\xa01"').crawl.headers == ("X-A: 1",)


def test_a_virtual_environment_called_dotenv_is_ignored():
    Path(".env").mkdir()
    assert load() == Settings()


def test_a_mangled_file_loads_or_is_a_usage_error():
    chance = random.Random(3)
    loaded = 0
    for _ in range(200):
        text = FACSIM
        for _ in range(2):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice("[]{}:-#&*!?'\"\\\n\t \0é") + text[at + 1 :]
        with suppress(UsageError):
            loaded += isinstance(load(text), Settings)
    assert 0 < loaded < 200


def test_another_programs_value_for_a_plain_name_is_passed_over(monkeypatch):
    monkeypatch.setenv("REQUEST_TIMEOUT", "30s")
    monkeypatch.setenv("MAX_RETRIES", "-1")
    crawl = load_settings().crawl
    assert (crawl.timeout_seconds, crawl.max_retries) == (30, 3)
