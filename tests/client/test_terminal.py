from hypothesis import given
from hypothesis import strategies as st

from kgmodels_cli.terminal import escaped
from tests.library.helpers import quick


@quick
@given(st.text(st.characters(max_codepoint=0x2100)))
def test_no_text_can_act_on_a_terminal(text):
    shown = escaped(text)
    assert len(f"[{shown}]".splitlines()) == 1
    assert not any(ord(letter) < 32 or 127 <= ord(letter) < 160 for letter in shown)
    assert shown == text or not text.isprintable()
