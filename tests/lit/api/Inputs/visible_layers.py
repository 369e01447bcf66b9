"""Prints the layers whose headers each layer can include, with the flags that the build gives it.

Usage: visible_layers.py SOURCE_FOLDER BUILD_FOLDER
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path

source, build = (Path(folder).resolve() for folder in sys.argv[1:])
commands = {
    Path(entry["file"]).resolve(): shlex.split(entry["command"])
    for entry in json.loads((build / "compile_commands.json").read_text())
}
layers = sorted(folder.parent for folder in source.glob("*/CMakeLists.txt"))
probe = "".join(
    f'#if __has_include("{min(layer.glob("*.h")).relative_to(source)}")\n{layer.name}\n#endif\n'
    for layer in layers
)

for layer in layers:
    compiler, *flags = commands[min(layer.glob("*.cpp"))]
    includes = [flag for flag in flags if flag.startswith("-I")]
    visible = subprocess.check_output(
        [compiler, *includes, "-E", "-P", "-xc++", "-"], input=probe, text=True
    )
    print(f"{layer.name}:", *(name for name in visible.split() if name != layer.name))
