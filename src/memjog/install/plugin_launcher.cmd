@echo off
rem @MARK@
rem
rem On Windows, this is what `launch mcp` finds. It starts the memjog that is on this machine, for @TITLE@.

setlocal
set "PATH=%PATH%;%USERPROFILE%\.local\bin"
rem A program in the working folder, which is someone's repository, must not pass for memjog.
set "NoDefaultCurrentDirectoryInExePath=1"
set "base=@WINDOWS_BASE@"
if defined @VARIABLE@ set "base=%@VARIABLE@%"
set "idle="
findstr /r "memjog[-.]hook" "%base%\@WINDOWS_HOOKS_FILE@" <nul >nul 2>&1 && set "idle=--idle"
memjog mcp %idle%
