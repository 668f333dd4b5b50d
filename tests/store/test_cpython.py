import compileall
import re
import shutil
import subprocess
import sys
from pathlib import Path

import memjog

SCRIPT = (
    "from memjog.store.cpython import import_quickly; import_quickly(); from memjog.memory import text;"
    "print(text.BOM == 'edited', type(text.__loader__).__name__)"
)


def test_compiled_code_is_used_only_while_it_is_current(tmp_path):
    package = Path(shutil.copytree(Path(memjog.__file__).parent, tmp_path / "memjog"))
    source = package / "memory" / "text.py"

    def imported():
        return subprocess.check_output([sys.executable, "-B", "-c", SCRIPT], cwd=tmp_path, text=True).split()

    compileall.compile_file(source, force=True, quiet=1)
    assert imported() == ["False", "_Loader"]
    source.write_text(source.read_text("utf-8") + "BOM = 'edited'\n", "utf-8")
    assert imported() == ["True", "SourceFileLoader"]
    shutil.rmtree(source.parent / "__pycache__")
    assert imported() == ["True", "SourceFileLoader"]


def test_no_other_file_imports_a_private_module():
    private = re.compile(r"^ *(?:from|import) _(?!_future__|thread\b)", re.MULTILINE)  # those two are documented
    files = Path(memjog.__file__).parent.rglob("*.py")
    assert [file.name for file in files if private.search(file.read_text("utf-8"))] == ["cpython.py"]
