"""Refuses a keyword argument that would have no effect on the job that it is given to."""

from collections.abc import Mapping

from sitefold._config.keys import SECTIONS, SPELLINGS
from sitefold._config.values import is_given
from sitefold._model.errors import UsageError

# Each entry is a field of `Settings`, a whole section of it, or a hook.
_OF_A_MIRROR = {"cache", "deploy", "output"}
_OF_A_CRAWL = {
    *("source.use_sitemap", "source.sitemap_path", "extract.min_content_words"),
    *("crawl.max_pages", "crawl.max_depth", "crawl.all_variants", "crawl.blacklist_file"),
    *("crawl.include_patterns", "crawl.exclude_patterns", "crawl.follow_only_patterns"),
    *("crawl.keep_patterns", "crawl.ignored_parameters"),
}
# These are in a mirror's sections, but `generate_llms_txt` uses them too.
_ALSO_OF_AN_INDEX = {"output.state_dir", "cache.site_name"}
_UNUSED_BY = {
    "fetch": {*_OF_A_MIRROR, *_OF_A_CRAWL, "outline", "source.seeds", *_ALSO_OF_AN_INDEX},
    "crawl": {*_OF_A_MIRROR, "outline", "enrich", "source.seeds", *_ALSO_OF_AN_INDEX},
    "extract": {*SECTIONS, "extract.min_content_words"} - {"extract"},
    "build": {"ai_resolver"},
    "generate_llms_txt": {*_OF_A_MIRROR, "ai_resolver"},
}


def require_effect(job: str, options: Mapping[str, object]) -> None:
    for name, value in options.items():
        key = SPELLINGS.get(name)
        names = {name} if key is None else {str(key)}
        if key and str(key) not in _ALSO_OF_AN_INDEX:
            names.add(key.section)
        if is_given(value) and names & _UNUSED_BY[job]:
            raise UsageError(f"{name} has no effect on {job}. Leave it out.")
