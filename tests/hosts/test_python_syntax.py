"""A Python host is read whichever version it is written for, and a line that is left out is named."""

import pytest

from tests.hosts.hosting import findings, python_host
from tests.support import codes, marked

WRONG = "program.scale(queue, (16,), None, data, np.float64(2), np.int32(16))"


@pytest.mark.parametrize(
    "line",
    [
        'print(f"{sizes["x"]} of {f"{sizes["y"]:>{width}}"} {{")',
        """print(f"{'\\n'.join(names)}")  # it's a list""",
        'message = t"{sizes["x"]}"',
        "type Sizes[T] = list[T]",
        "def first[T: (int, list[int])](items: list[T]) -> T:\n    return items[0]",
        "class Box[T]:\n    item: T",
        "try:\n    pass\nexcept OSError, ValueError:\n    pass",
        'print "done"',
    ],
)
def test_syntax_of_other_versions_costs_no_finding(tmp_path, line):
    text = python_host(f"{line}\n" * 30 + WRONG)
    (finding,) = findings(tmp_path, text, "host.py")
    assert (finding.code, marked(text, finding.span)) == ("set-arg", "np.float64(2)")


@pytest.mark.parametrize("line", ["total = 1 +* 2", "for in range(3):"])
def test_a_line_that_no_python_parses_is_named_and_the_rest_is_checked(tmp_path, line):
    text = python_host(line + ("\n    pass\n" if line.endswith(":") else "\n") + WRONG)
    found = findings(tmp_path, text, "host.py")
    assert (codes(found), marked(text, found[0].span)) == (["not-checked", "set-arg"], line)


def test_a_host_with_too_many_such_lines_is_not_passed(tmp_path):
    assert codes(findings(tmp_path, python_host("total = 1 +* 2\n" * 50 + WRONG), "host.py")) == ["not-checked"]
