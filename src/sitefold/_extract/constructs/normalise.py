"""The order in which the rules rewrite a page into plain HTML."""

from typing import NamedTuple

from sitefold._extract.addresses import Addresses
from sitefold._extract.constructs import (
    anchors,
    breaks,
    callouts,
    code,
    code_spans,
    definitions,
    diagrams,
    emphasis,
    flat_lists,
    footnotes,
    grids,
    headings,
    icons,
    inline,
    inline_notes,
    links,
    lists,
    math,
    media,
    panels,
    relative_times,
    spacing,
    struck,
    tables,
    word_processors,
)
from sitefold._extract.read.hidden import Hidden, remove_hidden
from sitefold._extract.read.invisible import remove_invisible
from sitefold._extract.read.reveal import unwrap_noscript
from sitefold._extract.tree import ASKS, Region
from sitefold._software.known import KNOWN

_NEVER_TEXT = "script, style, template, svg, link, meta, title, noembed, noframes, rt, rp"
_TYPED_FIELDS = "textarea, [type=email], [type=password], [type=search]"
_WIDGETS = (
    "input, select, textarea, datalist, canvas, object, embed, map, progress, meter,"
    f"{icons.LIGATURES},"
) + ",".join(software.widgets for software in KNOWN if software.widgets)


class Lifted(NamedTuple):
    """What `recognise` took out of the tree."""

    notes: footnotes.Notes
    hidden: list[Hidden]


def recognise(region: Region, css: str, *, typesets_math: bool) -> Lifted:
    """Rewrite code, tabs, notes and the like before selection can take parts for clutter."""
    math.normalise_math(region)
    icons.name_icons(region)
    diagrams.describe_diagrams(region)
    region.remove(_NEVER_TEXT)
    for player in region.select("iframe, video, audio"):
        player.remove(":not(source)")
        if player.tag == "iframe":
            player.clear()
    unwrap_noscript(region)
    lists.mark_tasks(region)
    media.replace_image_objects(region)
    for form in region.select("form"):
        if form.select_one(_TYPED_FIELDS):
            form.attrs[ASKS] = ""
    region.remove(_WIDGETS)
    relative_times.replace_relative_times(region)
    headings.normalise_headings(region)
    panels.normalise_tabs(region)
    notes = inline_notes.find_inline_notes(region)
    hidden = remove_hidden(region, css)
    word_processors.apply_numbered_classes(region, css)
    panels.normalise_toggles(region)
    definitions.normalise_signatures(region)
    code.normalise_code(region)
    grids.make_declared_tables(region)
    math.find_math_in_text(region.root, is_typeset=typesets_math)
    callouts.normalise_callouts(region)
    struck.mark_struck_text(region, css)
    return Lifted(footnotes.lift_footnotes(region, notes), hidden)


def finish(region: Region, notes: footnotes.Notes, addresses: Addresses) -> bool:
    """Fit the chosen content to Markdown, and say whether invisible characters carried text."""
    root = region.root
    footnotes.restore_footnotes(root, notes)
    carried_text = remove_invisible(root)
    spacing.simplify_blocks(region)
    anchors.pin_anchors(region)
    panels.normalise_summaries(region)
    definitions.normalise_terms(region)
    math.replace_formula_images(region)
    media.normalise_media(region, addresses)
    grids.make_implied_tables(region)
    tables.normalise_tables(region)
    flat_lists.nest_flat_lists(region)
    inline.simplify_inline(region)
    links.normalise_links(region, addresses)
    code_spans.flatten_code_spans(root)
    breaks.normalise_line_breaks(root)
    emphasis.normalise_emphasis(root)
    code_spans.join_code_spans(root)
    headings.remove_empty_headings(root)
    lists.normalise_lists(region)
    breaks.remove_outer_rules(root)
    callouts.mark_alerts(root)
    return carried_text
