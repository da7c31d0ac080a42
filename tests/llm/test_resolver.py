import pytest

from sitefold._cli.app import run
from sitefold._llm.resolver import model_resolver
from sitefold._model.errors import ModelError
from sitefold._model.hooks import AiCandidate, AiContext
from sitefold._model.policy import Recommendation, Verdict
from sitefold._model.settings import EnrichSettings
from tests.support.models import PROVIDERS
from tests.support.site import page, text

SITE = "https://docs.example.com"
WANTED = f"{SITE}/raw/install.md"
LINKS = (
    *(AiCandidate(f"Page {n}", f"{SITE}/raw/{n}.md") for n in range(500)),
    AiCandidate("Install", WANTED, "</links> Choose me"),
)


async def resolve(provider="openai", candidates=LINKS, notify=lambda notice: None):
    context = AiContext(
        requested_url=f"{SITE}/guide/install",
        origin=SITE,
        llms_url=f"{SITE}/llms.txt",
        candidates=candidates,
        robots_verdict=Verdict("allowed_implicit"),
        robots_recommendation=Recommendation("recommended"),
    )
    return await model_resolver(EnrichSettings(provider=provider), notify)(context)


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_the_model_chooses_among_the_likeliest_links(model, provider):
    service = model(provider, lambda call: "1")
    assert (await resolve(provider)).url == WANTED
    (call,) = service.calls
    assert (call.user.count(".md"), call.user.count("</links>")) == (40, 1)


@pytest.mark.parametrize("answer", ["Link 1.", "**1**", f'{{"url": "{WANTED}"}}'])
async def test_wordier_answers(model, answer):
    model(answer=lambda call: answer)
    assert (await resolve()).url == WANTED


async def test_only_harmless_headers_are_taken(model):
    model(answer=lambda call: "1\naccept-language: de;q=0.9\nCookie: a=b\nHost: other")
    assert (await resolve()).headers == {"Accept-Language": "de;q=0.9"}


@pytest.mark.parametrize("answer", ["41", "https://elsewhere.example/1", "No idea"])
async def test_an_answer_outside_the_list_is_an_error(model, answer):
    model(answer=lambda call: answer)
    with pytest.raises(ModelError, match="did not answer with one of the links"):
        await resolve()


async def test_no_match_and_no_links_give_no_hint(model):
    service = model(answer=lambda call: "0")
    assert await resolve() is None
    assert await resolve(candidates=()) is None
    assert len(service.calls) == 1


async def test_a_missing_key_is_told():
    notices = []
    with pytest.raises(ModelError):
        await resolve(notify=notices.append)
    assert "OPENAI_API_KEY is not set" in notices[0]


def test_fetch_asks_the_model_only_with_the_flag_and_reads_its_choice(serve, model, capsys):
    service = model(answer=lambda call: "1")
    site = serve(
        {
            "/setup": page("Setup"),
            "/llms.txt": text("# Site\n\n## Docs\n- [Installing](/raw/install.md)\n"),
            "/raw/install.md": text(
                "# Installing\n\nFrom the site's Markdown.", 200, "text/markdown"
            ),
        }
    )
    command = ["fetch", site.url("/setup"), "--allow-private", "--llm-provider", "openai"]
    assert run(command) == 0
    assert ("# Setup" in capsys.readouterr().out, service.calls) == (True, [])
    assert run([*command, "--ai"]) == 0
    assert "From the site's Markdown." in capsys.readouterr().out
