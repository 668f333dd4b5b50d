"""zsh's own forms, and the programs of a Mac."""

import pytest

from memjog.shell import commands


@pytest.mark.parametrize(
    ("line", "reads", "writes"),
    [
        ('a=(b c); rm $a; d=(e); cat "${d[@]}"', ["e"], ["b", "c"]),
        ("diff =(cat a) b", ["a", "b"], []),
        ("find -E a -name b -delete; grm c; gsed -i s/a/b/ d", [], ["a/**/b", "c", "d"]),
        ("base64 -i a -o b", ["a"], ["b"]),
    ],
)
def test_files(line, reads, writes):
    assert [path for command in commands(line) for path in command.reads] == reads
    assert [path for command in commands(line) for path in command.writes] == writes


def test_print_is_like_echo():
    assert commands("print -r -- 'a b' >| c")[0].changes[0].text == "a b\n"


@pytest.mark.parametrize(
    ("line", "is_guarded"),
    [
        ("setopt ERR_EXIT pipe_fail; lint | tail; commit", True),
        ("setopt err_exit; lint | tail; commit", False),
        ("lint; if (( $? == 0 )); then commit; fi", True),
        ("lint; rc=$?; ls; (( rc )) && exit 1; commit", True),
        ("lint; (( $? != 0 )) && commit", False),
        ("lint; a=$?; other; [[ $a -eq 0 && $? -eq 0 ]] && commit", True),
        ("lint; a=$?; other; [[ $a -eq 0 || $? -eq 0 ]] && commit", False),
    ],
)
def test_whether_a_command_needs_an_earlier_one(line, is_guarded):
    found = {command.program: command for command in commands(line)}
    assert ("passed" in found["commit"].given(found["lint"])) == is_guarded
