from cl_lsp.base.cache import MAX_BYTES, Cache, kept_bytes, per_file, per_text
from cl_lsp.base.sources import Sources


def test_a_value_holds_for_its_revision_and_its_owner():
    ours, theirs = Cache(), Cache()
    ours.put("key", "value", 1, size=10)
    assert (ours.get("key", 1), ours.get("key", 2), theirs.get("key", 1)) == ("value", None, None)
    assert (ours.pop("key"), ours.get("key", 1)) == ("value", None)


def test_owners_share_one_bound_and_the_least_recently_used_entry_goes():
    first, second = Cache(), Cache()
    first.put("used", 1, size=MAX_BYTES // 8)
    first.put("idle", 2, size=MAX_BYTES // 8)
    first.get("used")
    second.put("new", 3, size=MAX_BYTES // 8)
    assert (first.pop("used"), first.pop("idle"), second.pop("new")) == (1, None, 3)


def test_typing_neither_fills_the_store_nor_drops_other_entries():
    cache, computed = Cache(), []
    cache.put("unit", 1, size=1000)

    @per_text()
    def length(text):
        computed.append(len(text))
        return len(text)

    before = kept_bytes()
    for keystroke in range(300):
        assert length("x" * (1_000_000 + keystroke)) == length("x" * (1_000_000 + keystroke))
    assert len(computed) == 300
    assert kept_bytes() - before < MAX_BYTES // 20
    assert cache.pop("unit") == 1


def test_a_file_is_read_again_only_when_it_changes(tmp_path):
    file, computed = tmp_path / "a.h", []

    @per_file()
    def content(path, text):
        computed.append(text)
        return text

    for text in ("old", "newer"):
        file.write_text(text)
        assert [content(str(file), Sources()) for _ in range(2)] == [text, text]
    assert content(str(file), Sources({str(file): "unsaved"})) == "unsaved"
    assert computed == ["old", "newer", "unsaved"]


def test_a_file_that_changes_after_it_was_read_leaves_no_stale_entry(tmp_path):
    file = tmp_path / "a.h"
    content = per_file()(lambda path, text: text)
    file.write_text("old")
    early = Sources()
    early.text(str(file))
    file.write_text("newer")
    assert (content(str(file), early), content(str(file), Sources())) == ("old", "newer")
