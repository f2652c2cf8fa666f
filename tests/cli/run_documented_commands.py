#!/usr/bin/env python3
"""Runs every command in the `sh` blocks of the README and docs/, in order, in a scratch folder.

A YAML block whose first line is a comment naming a file, such as `# my.yaml`, is written there first.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

source = Path(__file__).resolve().parents[2]
environment = dict(os.environ, PATH=f"{sys.argv[1]}/bin:{os.environ['PATH']}")
passed = failed = 0
for page in [source / "README.md", *sorted((source / "docs").rglob("*.md"))]:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("validation", "scenarios", "examples"):
            Path(folder, name).symlink_to(source / name)
        for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S):
            if language != "sh":
                if named := re.match(r"# (\S+\.\w+)\n", block):
                    Path(folder, named[1]).write_text(block)
                continue
            for command in block.replace("\\\n", "").splitlines():
                if not command or command.startswith("#"):
                    continue
                result = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
                if result.returncode == 0:
                    passed += 1
                else:
                    failed += 1
                    print(f"{page.name}: {command}\n  exit status {result.returncode}: {result.stderr}")
print(f"{passed} passed, {failed} failed")
sys.exit(1 if failed or not passed else 0)
