def test_the_caches_of_a_removed_worktree_go_at_the_next_start(memjog, project, home, git, hook, write):
    def cached():
        return {path for path in (home / ".memjog/cache").glob("*/*") if path.is_file()}

    write(project / "a.ts", "x")
    write(project / ".memjog/memory/any.md", "---\nrules: [{on: write, content: any}]\n---\nNo any in `a.ts`\n")
    git("add", ".")
    git("commit", "-m", "Start")
    memjog.trust()
    hook("SessionStart", source="startup")
    own = cached()
    git("worktree", "add", home / "task")
    hook("SessionStart", source="startup", session="s2", cwd=str(home / "task"))
    assert cached() > own

    git("worktree", "remove", home / "task")
    hook("SessionStart", source="startup", session="s3")
    assert cached() == own
