@echo off
rem `python -m memjog.install.plugins` writes this file, from the host's recipe.
rem
rem On Windows, this is what `launch mcp` finds. It starts the memjog that is on this machine, for Gemini CLI.

setlocal
set "PATH=%PATH%;%USERPROFILE%\.local\bin"
rem A program in the working folder, which is someone's repository, must not pass for memjog.
set "NoDefaultCurrentDirectoryInExePath=1"
set "base=%USERPROFILE%"
if defined GEMINI_CLI_HOME set "base=%GEMINI_CLI_HOME%"
set "idle="
findstr /r "memjog[-.]hook" "%base%\.gemini\settings.json" <nul >nul 2>&1 && set "idle=--idle"
memjog mcp %idle%
