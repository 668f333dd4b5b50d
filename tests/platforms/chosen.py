"""The tests most likely to turn out otherwise on Windows or macOS: of paths, shells, locks, installing and the hook."""


def some(file, *tests):
    return [f"{file}::test_{test}" for test in tests]


WINE = ["platforms/test_everyday.py", "rules/test_files.py"]
MAC_DISK = ["platforms/test_everyday.py", "rules/test_files.py"]
REAL = ["platforms", "rules", "shell", "install", "store", "sync", "fronts/hook"]

CHOSEN = {"wine": WINE, "mac-disk": MAC_DISK, "real": REAL}
LEFT_OUT = {
    "wine": [
        # Wine makes no links, and does not know when a file was made.
        *some(
            "rules/test_files.py", "a_pattern_on_a_link", "a_link_is", "a_rule_on_a_link", "a_rule_on_a_file_refuses"
        ),
        *some("platforms/test_everyday.py", "a_copy_that_keeps_its_old_date"),
    ]
}
