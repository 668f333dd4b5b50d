"""The Linux half of from_linux.c. It respells Windows's paths on the way in, and the tests' own on the way out."""

import os
import re
import subprocess
import sys

JOB = os.path.realpath(sys.argv[1])
DRIVES = {"c": os.path.dirname(os.path.dirname(JOB)), "z": ""}
PATH = re.compile(r"(?is)(?P<before>[\w.-]+=|file://)?/?(?P<drive>[cz]):(?P<rest>[\\/].*)")


def read(name):
    with open(f"{JOB}/{name}", "rb") as file:
        return file.read()


def write(name, data):
    with open(f"{JOB}/part", "wb") as file:
        file.write(data)
    os.rename(f"{JOB}/part", f"{JOB}/{name}")


def words(name):
    return read(name).decode("utf-16-le", "surrogatepass").split("\0")[:-1]


def for_linux(word):
    if path := PATH.fullmatch(word):
        return (path["before"] or "") + DRIVES[path["drive"].lower()] + path["rest"].replace("\\", "/")
    return re.sub(r"(^|=)nul$", r"\1/dev/null", word)


def main():
    folder, *command = map(for_linux, words("arguments"))
    given = dict(entry.split("=", 1) for entry in words("environment") if not entry.startswith("="))
    environment = {name: for_linux(value) for name, value in given.items() if name.startswith(("GIT_", "LC_"))}
    environment |= {"PATH": "/usr/bin:/bin", "HOME": for_linux(given.get("USERPROFILE", "C:\\"))}
    done = subprocess.run(command, cwd=folder, env=environment, input=read("stdin"), capture_output=True, timeout=110)
    scratch = os.fsencode(for_linux(given.get("PYTEST_DEBUG_TEMPROOT", "Z:/tmp/")))
    for name, data in ("stdout", done.stdout), ("stderr", done.stderr):
        write(name, data if "cat-file" in command else data.replace(scratch, b"Z:" + scratch))
    return done.returncode


if __name__ == "__main__":
    status = 127
    try:
        status = main()
    finally:
        write("status", b"%d" % status)
