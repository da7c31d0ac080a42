"""Words that programmers use for one thing. A question may have one, and its answer another."""

from functools import cache

from sitefold._search.terms import stems

_GROUPS = """
    delete remove clear drop erase discard unset
    create make build construct generate
    change modify update alter edit
    add insert append
    get retrieve fetch obtain
    find search locate lookup
    check test verify validate
    show display print
    hide conceal suppress
    copy clone duplicate
    join concatenate combine merge
    split divide separate
    convert transform cast
    start begin launch
    stop end terminate kill abort cancel
    run execute invoke call
    raise throw
    error exception failure
    reject forbid disallow deny refuse
    allow permit enable
    ignore skip omit exclude
    limit restrict maximum max
    required mandatory
    save store write persist
    read load
    loop iterate
    sort order
    wait sleep delay
    retry repeat
    every each
    several multiple many
    big large huge
    same equal identical
    folder directory dir
    list array
    dictionary dict mapping
    string text str
    integer int
    argument parameter param arg
    field attribute property
    option setting flag
    configuration config
    environment env
    size length
    piece chunk part
    picture photo image
    average mean
    postgres postgresql
"""


def synonyms(stem: str) -> list[str]:
    return [other for other in _groups().get(stem, ()) if other != stem]


@cache
def _groups() -> dict[str, list[str]]:
    groups = (list(dict.fromkeys(stems(line.split()))) for line in _GROUPS.splitlines())
    return {stem: group for group in groups for stem in group}
