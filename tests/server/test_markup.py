import pytest
from markdown_it import MarkdownIt

from cl_lsp.server.protocol.markup import Code, Heading, Paragraph, Table, render

HOSTILE = ["![x](y) <img src=x>", "__global *a* `b` ~~c~~", "# a\\", "1. a &amp; b", "- [a]: b", "a_b _c_ | d"]


def parsed(*blocks):
    return MarkdownIt().enable(["strikethrough", "table"]).parse(render(blocks, markdown=True).value)


@pytest.mark.parametrize("text", HOSTILE)
def test_users_text_stays_text(text):
    _, inline, _ = parsed(Paragraph(text))
    assert [(token.type, token.content) for token in inline.children] == [("text", text)]


def test_code_cannot_close_its_own_block():
    assert [token.content for token in parsed(Code("a\n```\n# b"))] == ["a\n```\n# b\n"]


def test_plain_text_has_no_marks():
    blocks = [Heading("a_*"), Table([("name", "size"), ("x", "8")], "<>")]
    assert render(blocks, markdown=False).value == "a_*\n\nname  size\nx        8"
