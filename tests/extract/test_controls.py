import re

import pytest

import sitefold
from sitefold._software.known import KNOWN

IDS = sorted({name for one in KNOWN for name in re.findall(r"#([\w-]+)", one.controls)})


@pytest.mark.parametrize("tag", ["section", "div"])
@pytest.mark.parametrize("name", IDS)
def test_a_section_stays_though_other_software_gives_a_control_its_id(name, tag):
    section = f"<{tag} id={name}><h2>Options</h2><p>It prints the usage.</p></{tag}>"
    html = f"<div class=theme-doc-markdown><h1>Kiln</h1><p>It fires clay.</p>{section}</div>"
    document = sitefold.extract(html)
    assert document.extractor == "marked"
    assert "It prints the usage." in document.markdown


def test_tracs_own_controls_go():
    controls = "<form id=prefs>Show 30 days</form><div id=help>See TracWiki for help.</div>"
    content = f"<div id=content><h1>Kiln</h1><p>It fires clay.</p>{controls}</div>"
    html = f"<div id=banner><div id=mainnav>Wiki</div></div><div id=main>{content}</div>"
    assert sitefold.extract(html).markdown == "# Kiln\n\nIt fires clay.\n"
