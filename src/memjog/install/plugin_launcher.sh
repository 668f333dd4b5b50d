#!/bin/sh
# @MARK@
#
# `launch hook` and `launch mcp` start the memjog that is on this machine, for @TITLE@.
# Where `memjog install` has plugged it in as well, this does nothing, so that nothing comes twice.

here=${0%/*}
settings="@SETTINGS@"
PATH="@PATH@"

is_installed() {
    grep -Eqs "memjog[-.]hook(\.exe)?'? @HOST@[ ;]" "$settings/@HOOKS_FILE@"
}

# memjog is in no package registry, so it is installed from the repository that this plugin came from.
advice() {
    for folder in "$here/../.." "@SOURCE@"; do
        grep -qs '^name = "memjog"' "$folder/pyproject.toml" && folder=$(cd "$folder" && pwd) || continue
        case $folder in *[\'\"\\]*) continue ;; esac
        echo "memjog is not installed. Run \`pipx install '$folder'\` and restart @TITLE@."
        return
    done
    echo "memjog is not installed. Run \`pipx install .\` in a clone of its repository, and restart @TITLE@."
}

if [ "$1" = mcp ]; then
    command -v memjog >/dev/null || { advice >&2; exit 1; }
    is_installed && exec memjog mcp --idle
    exec memjog mcp
elif is_installed; then
    cat >/dev/null
elif command -v memjog-hook >/dev/null; then
    exec memjog-hook @HOST@
elif grep -q '"hook_event_name": *"@OPENING@"'; then
    printf '{"systemMessage": "%s"}\n' "$(advice)"
fi
