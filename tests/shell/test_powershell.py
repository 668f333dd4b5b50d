"""PowerShell is read into the same commands as a POSIX shell. The last tests hold the reader to PowerShell itself."""

import base64
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog.memory.actions import FileChange, TextSearch
from memjog.memory.globs import match_command
from memjog.shell import commands, glance
from memjog.shell.results import results


def read(line):
    return commands(line, "powershell")


def runs(pattern, line, shell="powershell"):
    return any(match_command(pattern, form) for command in commands(line, shell) for form in command.forms)


ENCODED = base64.b64encode("git push".encode("utf-16-le")).decode()


@pytest.mark.parametrize(
    "line",
    [
        "$o = git push",
        "try { git push } catch {}",
        "git `\r\n push",
        r'cd "C:\shop\"; Git push',
        r"& 'C:\Program Files\Git\cmd\git.exe' push",
        "$git = 'git'; $words = @('push', '-u'); & $git $words",
        "cmd /c git push",
        'cmd.exe /d /c "cd /d web && call git push 2>nul"',
        'pwsh -NoProfile -ExecutionPolicy Bypass -Command "git push"',
        f"powershell -enc {ENCODED}",
        "bash -c 'a=$(git push)'",
        "wsl -d Ubuntu git push",
        "Invoke-Expression 'git push'",
        "Start-Process git -ArgumentList 'push', 'origin' -Wait",
        "npx.cmd git push",
        'iex "git push $remote"',
        'cmd /c "@GIT push"',
        'cmd /c "if exist a (echo a) else (start /b git push)"',
    ],
)
def test_a_command_is_seen(line):
    assert runs("git push", line)


@pytest.mark.parametrize("line", ["pwsh -c 'del -r -fo gen'", "cmd //c rd /s /q gen", "pwsh - <<A\nri gen -r -fo\nA"])
def test_a_posix_line_may_start_another_shell(line):
    assert runs("rm -rf *", line, "posix")
    assert not glance.spells_all_out(line, "posix")


@pytest.mark.parametrize(
    ("pattern", "line", "matches"),
    [
        ("rm -rf *", "Remove-Item gen -Recurse -Force", True),
        ("rm -rf *", "rm -rf gen", True),
        ("rm -rf *", "Remove-Item gen -Force -Recurse:$false", False),
        ("Remove-Item -Recurse*", "ri gen -rec", True),
        ("Remove-Item -Recurse*", "ri gen -Force", False),
        ("npm install*", "NPM.CMD install a", True),
        ("git add gen/*", r"git add gen\a.go", True),
        ("./bin/deploy.ps1*", r"pwsh -File .\bin\deploy.ps1 -To prod", True),
        ("curl -X DELETE*", "irm http://localhost/a -Method Delete", True),
        ("git push", 'cmd /c "echo (git push)"', False),
        ("cat *", "'a' | Set-Content b", False),
        ("*git push*", "Write-Host 'git push'; 'git push' | Out-File a; $a = 'git push'", False),
    ],
)
def test_one_glob_holds_for_both_shells(pattern, line, matches):
    assert runs(pattern, line) == matches


@pytest.mark.parametrize(
    ("line", "reads", "writes"),
    [
        (r"del gen\a; rm gen\b, 'gen\c d'; Remove-Item -LiteralPath:e -EA 0", [], ["gen/a", "gen/b", "gen/c d", "e"]),
        (r"cat .\.env; gc -Tail 5 a; type -Path b -Raw; sls x c", [".env", "a", "b", "c"], []),
        (r"Copy-Item -Destination b.go a.go; mv c d\; ren e\f g", ["a.go"], ["b.go", "d/c", "c", "e/g", "e/f"]),
        (r"ni a; New-Item -Path b -Name c -ItemType File; ni d -Type Directory; md e", [], ["a", "b/c"]),
        (r"make > a\b 2> $null; make | tee c; iwr http://localhost -OutFile d", [], ["a/b", "c", "d"]),
        (r"""$d = 'gen'; rm "$($d)/a"; rm $d\b; rm (Join-Path $D c)""", [], ["gen/a", "gen/b", "gen/c"]),
        (r"gc $env:USERPROFILE\a; gc ~\b; cd c; gc $PWD\d; gc C:\e", ["~/a", "~/b", "c/d", "C:/e"], []),
        ("gci gen -Recurse -Filter *.go | Remove-Item; gci a | % { rm $_.FullName }", [], ["gen/**/*.go", "a/*"]),
        ("foreach ($f in 'a', 'b') { gc $f; rm \"$f.bak\" }", ["a", "b"], ["a.bak", "b.bak"]),
        ("Remove-Item * -Include *.log; gci | ? Length -eq 0 | rm; rm Env:CI", [], ["*.log"]),
        ("[IO.File]::ReadAllText('a'); [System.IO.File]::Delete('b')", ["a"], ["b"]),
        (r'cmd /c "type a & del /q gen\b > c"; xcopy d.go e\ /y', ["a", "d.go"], ["gen/b", "c", "e/d.go"]),
        ("$a = 'a', 'b'; git rm @a; rm @unknown; sls x c/*", ["c/*", "c/.*"], ["a", "b"]),
        (
            "$a = @(\n'a'\n'b'\n); $a | ? { $_ } | % { gc $_ }; gci c | Sort-Object | gc",
            ["a", "b", "c/*"],
            [],
        ),
        ("gci a | ? Length -eq 0 | rm; rm * -Exclude b; gci | % { if ($_.Length) { rm $_ } }", [], ["a/$()"]),
        ("cd a; cd..; rm ([IO.Path]::Combine($PWD, 'b', 'c')); rm (Convert-Path d)", [], ["b/c", "d"]),
        (r'cmd /c "cd a & type %USERPROFILE%\b & del /f/q %TEMP%\c"', ["~/b"], ["${TEMP}/c"]),
        ("sls x a -List | Select-Object Path; sls x b | Select-Object Path, Line", ["b"], []),
        ("Remove-Item a -WhatIf; 'a' | sls b; Test-Path c", [], []),
    ],
)
def test_files(line, reads, writes):
    assert [path for command in read(line) for path in command.reads] == reads
    assert [path for command in read(line) for path in command.writes] == writes


@pytest.mark.parametrize(
    ("line", "change"),
    [
        ("Set-Content f a, b", FileChange("f", "put", "a\nb\n")),
        ('"a`tb" | Out-File f -Append', FileChange("f", "append", "a\tb\n")),
        ("$t = @'\r\n$a\r\n'@\r\nSet-Content -Path f -Value $t -NoNewline", FileChange("f", "put", "$a")),
        ("[IO.File]::WriteAllText('f', 'a')", FileChange("f", "put", "a")),
        ("(gc f) -replace 'a', 'b' | Set-Content f", FileChange("f", "put")),
        ("$t = 'a'; $t += 'b'; Set-Content f $t", FileChange("f", "put")),
        ('cmd /c "cd a & cd.. & (echo a& echo b) > f"', FileChange("f", "put")),
        ("Add-Content f (Get-Date)", FileChange("f", "append")),
        ("Remove-Item f -Recurse", FileChange("f", "remove", folder=True)),
    ],
)
def test_what_is_written(line, change):
    assert [each for command in read(line) for each in command.changes] == [change]


@pytest.mark.parametrize(
    ("line", "search"),
    [
        ("gci api -Recurse | Select-String a", TextSearch(("api",), ("*",))),
        ("gci -r -Include *.ts, *.js | sls a", TextSearch((".",), ("*.ts", "*.js"))),
        (r"findstr /s /i a api\*.ts", TextSearch(("api",), ("*.ts",))),
    ],
)
def test_a_search_through_folders(line, search):
    assert read(line)[-1].searches == (search,)


def test_a_command_s_text_has_the_message_that_it_takes_from_a_variable():
    assert read("$m = @'\nFix it\n'@\nls; git commit -m $m; ls")[2].text == "$m = @'\nFix it\n'@\ngit commit -m $m"


@pytest.mark.parametrize(
    ("shell", "line"),
    [
        ("powershell", '$M = "Fix $it"; $m += "Thanks"; $other = "Not"; git commit -m $m'),
        ("powershell", '$m = "Not"; $m = "Fix. Thanks"; $all = "-m", $m; git commit @all'),
        ("posix", "m=Not; m=$(cat <<'A'\nFix\nThanks\nA\n); git commit -m \"$m\""),
    ],
)
def test_it_has_only_the_assignments_that_the_message_comes_from(shell, line):
    text = commands(line, shell)[-1].text
    assert ("Fix" in text, "Thanks" in text, "Not" in text) == (True, True, False)


def test_a_command_acts_in_a_folder():
    line = r"Push-Location web; Pop-Location; Set-Location ..\api; git switch -c fix"
    assert (read(line)[-1].folder, read(line)[-1].switches_to.branch) == ("../api", "fix")


GUARDED = [
    "lint && commit",
    "lint; if ($?) { commit }",
    "lint; if ($? -eq $true) { commit }",
    "lint; if (-not $?) { throw 'no' }; commit",
    "lint; if (!($?)) { return }; commit",
    "lint; Write-Host done; if ($LASTEXITCODE -eq 0) { commit }",
    "lint 2>&1 | Select-Object -Last 5; if ($LastExitCode -ne 0) { exit $LASTEXITCODE }; commit",
    "$out = lint; if ($LASTEXITCODE) { 'no' } else { commit }",
    "lint; $ok = $?; other; if ($ok) { commit }",
    "lint; $code = $LASTEXITCODE; other; if ($code -gt 0) { exit 1 }; commit",
    "try { lint; if (-not $?) { exit 1 } } finally { Pop-Location }; commit",
    "lint; if ($?) { other }; if ($?) { commit }",
    "lint; if ($false) { other } elseif ($?) { commit }",
    "lint; if (0 -eq $global:LASTEXITCODE) { commit }",
    "lint; if ($? -and $LASTEXITCODE -eq 0) { commit }",
    "lint; if (($LASTEXITCODE -eq 0) -and (Test-Path .)) { commit }",
    "lint; $a = $LASTEXITCODE; other; if ($a -ne 0 -or $LASTEXITCODE -ne 0) { exit 1 }; commit",
    "lint; $ok = $LASTEXITCODE -eq 0; other; if ($ok) { commit }",
    "lint; $bad = -not $?; other; if (-not $bad) { commit }",
    "lint || $(throw 'no'); commit",
    "$ErrorActionPreference = 'Stop'; lint; if ($LASTEXITCODE) { Write-Error no }; commit",
    "$ErrorActionPreference = 'Stop'; $PSNativeCommandUseErrorActionPreference = $true; lint; commit",
]
UNGUARDED = [
    "lint; commit",
    "lint || exit 1; commit",
    "lint; if (-not $?) { commit }",
    "lint; Write-Host done; if ($?) { commit }",
    "lint; other; if ($LASTEXITCODE -eq 0) { commit }",
    "lint | other; if ($LASTEXITCODE -eq 0) { commit }",
    "& { lint }; if ($?) { commit }",
    "$ErrorActionPreference = 'Stop'; lint; commit",
    "try { lint; commit } catch { exit 1 }",
    "try { lint; if (-not $?) { throw } } catch { }; commit",
    "lint; if ($?) { other } else { other }; if ($?) { commit }",
    "lint; if (Test-Path none) { other }; if ($?) { commit }",
    "lint; if ($? -or $true) { commit }",
    "lint; if (-not ($LASTEXITCODE -ne 0 -and $false)) { commit }",
    "lint; if ($LASTEXITCODE) { Write-Error no }; commit",
    "$PSNativeCommandUseErrorActionPreference = $true; lint; commit",
]


@pytest.mark.parametrize("line", GUARDED + UNGUARDED)
def test_whether_a_command_needs_an_earlier_one(line):
    found = {command.program: command for command in read(line)}
    assert ("passed" in found["commit"].given(found["lint"])) == (line in GUARDED)


@pytest.mark.parametrize(
    ("line", "failed", "output", "expected"),
    [
        ("npm.cmd test", False, "", (True, False)),
        ("npm test 2>&1 | Select-Object -Last 5", True, "", (False, True)),
        ("npm test | Select-Object -First 2", False, "a\nb\n", (False, False)),
        ("npm test | Select-Object -First 20", False, "a\nb\n", (True, False)),
        ("npm test; if ($?) { git commit }", True, "2 tests failed", (False, True)),
        ('npm test > $null; "exit $LASTEXITCODE"', False, "exit 1", (False, True)),
        ("npm test; 'done'", False, "npm: The term 'npm' is not recognized as a name\ndone", (False, True)),
        ("Start-Process npm test -Wait", False, "", (False, False)),
    ],
)
def test_how_a_check_went(line, failed, output, expected):
    result = results(read(line), failed, output)[0]
    assert (result.passed, result.failed) == expected


UNITS = ["(", '"$(', "@{a=", "{", "$a=", "if(", "[", "a,", "return ", "a|", "$a.b(", '$a="$a$a";', "<#", "iex ", "'"]


@pytest.mark.slow
@pytest.mark.parametrize("unit", [*UNITS, "$a=$a,$a;", "if($? -and ", "cmd /c ", "switch {"])
def test_a_long_or_deep_line_keeps_its_start(unit):
    assert runs("git push", "git push; $a = 'a';" + unit * 5_000)


PIECES = [*"\"'`$(){}[]<>|&;#=@,.-\n é\0", *UNITS, "@'\n", '@"\n', "rm ", "gci ", "cmd /c ", "try ", "foreach ", "sls "]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_tail_hides_the_first_command(tail):
    found = read(f"make all;{tail}")
    assert found[0].forms == ("make all",)
    assert len(results(found, None, "a")) == len(found)


@pytest.fixture
def powershell(tmp_path):
    """Runs a script in the real PowerShell, with some texts as `$texts`, and gives what it prints as JSON."""
    program = os.environ.get("PWSH") or shutil.which("pwsh")
    if not program:
        pytest.skip("PowerShell is not installed: put pwsh on PATH, or name it in $PWSH")

    def run(script, texts):
        (tmp_path / "texts.json").write_text(json.dumps(texts))
        (tmp_path / "run.ps1").write_text(f"$texts = Get-Content -Raw texts.json | ConvertFrom-Json\n{script}")
        quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        command = [program, "-NoProfile", "-NonInteractive", "-File", "run.ps1"]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | quiet, capture_output=True, check=True)
        return json.loads(done.stdout)

    return run


COMMAND_NAMES = """
ConvertTo-Json @($texts | ForEach-Object {
    $errors = $null
    $tree = [Management.Automation.Language.Parser]::ParseInput($_, [ref]$null, [ref]$errors)
    $found = $tree.FindAll({ $args[0] -is [Management.Automation.Language.CommandAst] }, $true)
    , @(@($errors.Message) + @($found | ForEach-Object { $_.GetCommandName() }) | Where-Object { $_ })
})
"""


@pytest.mark.slow
def test_the_commands_are_those_that_powershell_s_own_parser_finds(powershell):
    scripts = (Path(__file__).parent / "powershell.txt").read_text("utf-8").split("\n----\n")
    scripts += [script.replace("\n", "\r\n") for script in scripts if "\n" in script]
    ours = [sorted(command.forms[0].split()[0] for command in read(script) if command.forms) for script in scripts]
    theirs = [sorted(name if " " not in name else '""' for name in each) for each in powershell(COMMAND_NAMES, scripts)]
    assert dict(zip(scripts, ours, strict=True)) == dict(zip(scripts, theirs, strict=True))


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="its programs are shell scripts")
def test_a_guard_is_one_that_powershell_keeps(powershell, tmp_path):
    for name, body in {"lint": "exit 1", "other": "exit 0", "commit": "echo committed"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    script = """
    $env:PATH = "${PWD}:$env:PATH"
    ConvertTo-Json @($texts | ForEach-Object {
        try { [PowerShell]::Create().AddScript($_).Invoke() -contains 'committed' } catch { $false }
    })
    """
    assert powershell(script, GUARDED + UNGUARDED) == [False] * len(GUARDED) + [True] * len(UNGUARDED)
