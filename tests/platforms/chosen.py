"""The tests most likely to turn out otherwise on Windows or macOS: of paths, shells, locks, installing and the hook.

All of them would take too long. Under Wine each start of a program costs a large part of a second, git's too.
"""

from memjog.hosts import HOSTS


def some(file, *tests):
    return [f"{file}::test_{test}" for test in tests]


BOTH = [
    "platforms/test_everyday.py",
    "rules/test_files.py",
    *some("rules/test_searched_files.py", "files_that_are_only_told_of_are_searched_too"),
    *some(
        "rules/test_landing.py",
        "the_branch_is_the_one_on_which_the_command_would_run",
        "an_absolute_pattern_reaches_into_another_project",
        "nor_is_one_that_was_edited_back_or_a_scratch_file",
    ),
    *some(
        "rules/test_script_writes.py",
        "a_scripts_write_in_a_worktree",
        "a_scripts_write_in_a_submodule_by_its_path_from_the_top",
        "the_persons_stash_is_not_the_agents",
    ),
    *some(
        "rules/test_looking_back.py",
        "the_diff_has_what_is_committed_staged_and_new_but_not_what_was_there",
        "replay_shows_what_a_rule_would_have_done_also_beside_a_proposal",
    ),
    *some("fronts/hook/test_hook.py", "it_answers_while_every_lock_is_held"),
    *some("delivery/test_instructions.py", "a_nested_one_is_pointed_to_on_the_first_touch"),
    *some(
        "install/test_install.py",
        *(f"twice_in_and_once_out_leaves_the_home_as_it_was[windows-{host}]" for host in HOSTS),
        "a_moved_memjog_replaces_its_old_entries_and_keeps_the_persons_changes",
    ),
    "store/test_disk.py",
    "store/test_spellings.py",
    *some("store/test_writer.py", "twenty_processes_save_at_once"),
    *some("store/test_project.py", "a_subfolder_a_worktree_and_a_rename_share_memory", "the_home_folder_is_no_project"),
    *some("sources/test_links.py", "a_link_covers_later_projects_and_worktrees_but_keeps_them_apart"),
    *some("sources/test_preloaded.py", "a_copy_of_a_note_reaches_only_the_other_hosts"),
    *some("conversations/test_projects.py", "an_exclusion_covers_worktrees_and_clones_of_what_lies_under_it"),
    *some("conversations/test_projects.py", "a_moved_project_keeps_its_own_and_the_next_at_that_path_gets_none"),
    *some("upkeep/test_purging.py", "a_forgotten_memory_is_purged_by_an_earlier_name"),
]

WINDOWS = [
    "store/test_held_open.py",
    *some("memory/test_regexes.py", "a_runaway_search_is_stopped_and_the_next_one_works", "searches_share_their_time"),
    *some("rules/test_saving.py", "examples_that_hold_are_kept_with_the_rule"),
    *some("sync/test_faults.py", "whatever_of_syncs_own_is_damaged_is_made_anew[repository.git/HEAD]"),
]

MAC = [
    *some("upkeep/test_purging.py", "no_file_keeps_a_trace"),
    *some("store/test_writer.py", "a_name_in_another_case_or_form_replaces_and_says_so"),
    *some("store/test_writer.py", "no_link_leads_outside_its_scope", "private_scopes_are_for_their_owner_only"),
    *some("store/test_writer.py", "every_file_of_a_large_batch_is_flushed_before_any_is_in_place"),
    *some("sync/test_removals.py", "a_memory_that_icloud_has_swapped_for_a_stub_is_no_removal"),
    *some("install/test_install.py", "the_hook_line_works_from_an_awkward_place_and_is_harmless_once_that_is_gone"),
    *some("install/test_doctor.py", "a_sound_set_up_passes_and_leaves_no_receipts"),
]

# Wine 8 cannot run PowerShell, so on Linux these run with the other tests, in PowerShell for Linux.
POWERSHELL = ["shell/test_powershell.py", "install/test_windows_lines.py"]

CHOSEN = {"wine": BOTH + WINDOWS, "mac-disk": BOTH + MAC, "windows": BOTH + WINDOWS + POWERSHELL, "macos": BOTH + MAC}

# Wine makes no links, and does not know when a file was made. These are the starts of the tests' names.
NOT_UNDER_WINE = [
    *some("rules/test_files.py", "a_pattern_on_a_link", "a_link_is", "a_rule_on_a_link", "a_rule_on_a_file_refuses"),
    *some(
        "platforms/test_everyday.py",
        "a_copy_that_keeps_its_old_date",
        "rules_follow_a_command_into_a_worktree_and_another_project[link]",
        "the_project_is_found_however_the_host_spells_it[link]",
        "a_commit_waits_only_for_writes_that_it_holds[link]",
    ),
]
