"""Refuses a keyword argument that would have no effect on the job that it is given to."""

from collections.abc import Mapping

from sitefold._config.keys import NAMES
from sitefold._config.values import is_given
from sitefold._model.errors import UsageError

# A name alone is a whole section of the settings, or a hook.
_OF_A_MIRROR = {"cache", "deploy", "output"}
_OF_A_CRAWL = {
    *("source.use_sitemap", "source.sitemap_path", "extract.min_content_words"),
    *("crawl.max_pages", "crawl.max_depth", "crawl.all_variants", "crawl.blacklist_file"),
    *("crawl.include_patterns", "crawl.exclude_patterns", "crawl.follow_only_patterns"),
    *("crawl.keep_patterns", "crawl.ignored_parameters"),
}
# Their sections are a mirror's, but an index uses them too.
_APART = {"output.state_dir", "cache.site_name"}
_UNUSED_BY = {
    "fetch": {*_OF_A_MIRROR, *_OF_A_CRAWL, "outline", "source.seeds", *_APART},
    "crawl": {*_OF_A_MIRROR, "outline", "enrich", "source.seeds", *_APART},
    "build": {"ai_resolver"},
    "generate_llms_txt": {*_OF_A_MIRROR, "ai_resolver"},
}


def require_effect(job: str, options: Mapping[str, object]) -> None:
    for name, value in options.items():
        key = NAMES.get(name)
        names = {name} if key is None else {str(key)}
        if key and str(key) not in _APART:
            names.add(key.section)
        if is_given(value) and names & _UNUSED_BY[job]:
            raise UsageError(f"{name} has no effect on {job}. Leave it out.")
