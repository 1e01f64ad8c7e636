"""tidy.py BUILD [NAME…]: runs clang-tidy on the C files of a meson build, or on those named.

Each is read once, though kernels are compiled three times.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

source = Path(__file__).resolve().parent.parent
entries: dict[Path, object] = {}
for entry in json.loads(Path(sys.argv[1], "compile_commands.json").read_text()):
    path = Path(entry["directory"], entry["file"]).resolve()
    if path.is_relative_to(source) and not path.is_relative_to(Path(sys.argv[1]).resolve()):
        entries.setdefault(path, entry)
chosen = [entry for path, entry in entries.items() if path.name in (sys.argv[2:] or [path.name])]
if not chosen:
    sys.exit("The build has no such file")

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "compile_commands.json").write_text(json.dumps(chosen))
    command = ["run-clang-tidy", "-quiet", "-p", folder]
    sys.exit(subprocess.run(command, check=False).returncode)
