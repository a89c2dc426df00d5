"""halyard_info --check-rules. Users keep such files, so the samples in rules/ have to read alike in every release."""

from pathlib import Path

import pytest

RULES = Path(__file__).parent / "rules"
LAST_LINE = "Every other call gets the built-in choice.\n"
BLOCKS = """\
bcast
  16 to 54 ranks
    0 or more bytes: basic_linear (1)
  55 or more ranks
    0 to 1023 bytes: binary_tree (5)
    1024 or more bytes: pipeline (3), segment size 256
"""
SELECTED = {
    "blocks.txt": BLOCKS,
    "blocks.json": BLOCKS,
    "version-2.txt": """\
alltoall
  0 or more ranks
    0 to 4095 bytes: modified_bruck (3)
    4096 or more bytes: linear_sync (4), requests 8, unless in place
reduce
  8 or more ranks
    0 to 65535 bytes: the built-in choice
    65536 or more bytes: chain (2), fan-out 3, segment size 8192, requests 4
""",
    "hosts.json": """\
bcast
  0 or more ranks, single-node
    0 or more bytes: basic_linear (1)
  0 or more ranks, one-per-node
    0 or more bytes: pipeline (3)
  0 or more ranks
    0 or more bytes: binary_tree (5), fan-out 2 (no effect)
reduce_scatter
  0 or more ranks
    0 or more bytes: ring (3), if the operation commutes
""",
}
SAVED = {
    "as is": lambda text: text,
    "by Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "with tabs": lambda text: text.replace(" ", "\t"),
    "with comments": lambda text: "# tuned\n\n" + text.replace("\n", " # note\n").rstrip(),
}


@pytest.fixture
def check(run, prefix, tmp_path):
    def check_text(text):
        (tmp_path / "rules").write_bytes(text.encode())
        return run(prefix / "bin/halyard_info", "--check-rules", "rules", cwd=tmp_path)

    return check_text


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", SELECTED)
def test_samples(check, name, saved):
    result = check(SAVED[saved]((RULES / name).read_text()))
    assert (result.returncode, result.stderr, result.stdout) == (0, "", SELECTED[name] + LAST_LINE)


def bcast_json(rule):
    return '{"collectives": {"bcast": [\n{"rules": [\n' + rule + "\n]}]}}"


@pytest.mark.parametrize("text, line, problem", [
    ("1\n7 2\n55 1\n0 1 0 0\n16 1\n0 1 0 0", 5, "the block for 16 ranks follows that for 55"),
    ("1\n7 1\n2 3\n0 1 0 0\n900 2 0 0\n80 3 0 0", 6, "the rule for 80 bytes follows that for 900"),
    ("1\n7 1\n2 1\n64 1 0 0", 4, "first rule must be for 0 bytes"),
    ("1\n7 1\n2 2\n0 1 0 0", 4, "the file ends where a rule's message size should follow"),
    ("1\n7 1\n2 1\n0 1 0 0\n64 2 0 0", 5, "follows the last rule"),
    ("1\n7 1\n2 2\n0 1 0\n64 2 0 0", 4, "this rule has 3 numbers"),
    ("1\n3 1\n2 1\n0 4 0 0 8", 4, "a fifth needs rule-file-version-2"),
    ("1\n7 1\n2 1\n0 1 0 64k", 4, "segment size must be a whole number"),
    ("1\n7 1\n-2 1\n0 1 0 0", 3, "must be a whole number of 0 or more"),
    ("1\n22 0", 2, "from 0 to 21"),
    ("2\n7 0\n7 0", 3, "bcast has rules already, from line 2 on"),
    ("1\n10 1\n0 1\n0 1 0 0", 4, "gatherv has no algorithm"),
    ("rule-file-version-7\n0", 1, "no known format"),
    (bcast_json('{"alg": "ring"}'), 3, "bcast has no algorithm"),
    (bcast_json('{"msg_size_min": 1}'), 3, "needs the key alg"),
    (bcast_json('{"alg": 1, "msg_size_mx": 1}'), 3, "the nearest is msg_size_max"),
    (bcast_json('{"alg": 1, "alg": 2}'), 3, "is given already"),
    (bcast_json('{"alg": 1, "seg_size": 1.5}'), 3, "seg_size must be a whole number"),
    (bcast_json('{"alg": 1, "msg_size_min": 9, "msg_size_max": 8}'), 3, "less than msg_size_min"),
    (bcast_json("{'alg': 1}"), 3, "not valid JSON"),
    (bcast_json("7"), 3, "a rule must be an object"),
    ('{"collectives":\n{"broadcast": []}}', 2, "the nearest is bcast"),
    ('{"rule_file_version": 4, "collectives": {}}', 1, "must be 3"),
    ('{"collectives":\n{"bcast": [', 2, "ends too early"),
    ("[" * 1000, 1, "nested"),
], ids=lambda value: str(value)[:24])
def test_a_bad_file_is_refused_with_the_line(check, text, line, problem):
    result = check(text)
    assert (result.returncode, result.stdout) == (1, "")
    assert f"rules file rules:{line}: " in result.stderr and problem in result.stderr


def test_an_empty_file_is_refused(check):
    assert "rules file rules is empty" in check("# nothing\n").stderr
