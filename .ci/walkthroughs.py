"""Follows the manual's walk-throughs as a reader would: `walkthroughs.py LAB`.

Each `sh` block is run. A block whose first line is `# Save as NAME` is saved. A comment `<!-- prints: WORDS -->` after a
block says what its commands have to print.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
PAGES = ["first-experiment.md", "your-policy.md", "programs.md"]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```\n(?:<!-- prints: (.*?) -->)?", re.DOTALL | re.MULTILINE)


def script(page: str) -> str:
    lines = ["set -euo pipefail"]
    for language, text, words in BLOCK.findall(page):
        if saved := re.match(r"# Save as (\S+)", text):
            lines.append(f"printf %s {shlex.quote(text)} > {saved[1]}")
        elif language == "sh":
            lines.append(f'{{\n{text}}} > "$PRINTED"')
            lines.append(f'grep -qF -- {shlex.quote(words)} "$PRINTED" || {{ cat "$PRINTED"; exit 1; }}' if words else "")
    return "\n".join(lines)


def main(lab: Path) -> None:
    for name in PAGES:
        with tempfile.TemporaryDirectory() as work:
            shutil.copytree(CHECKOUT / "examples", Path(work, "examples"))
            variables = {"PATH": f"{lab.parent}:{os.environ['PATH']}", "PRINTED": f"{work}/.printed"}
            commands = script((CHECKOUT / "docs" / name).read_text(encoding="utf-8"))
            if subprocess.run(["bash", "-c", commands], cwd=work, env=os.environ | variables, check=False).returncode:
                sys.exit(f"a command of {name} has failed, or has not printed what the page says")
        print(f"the commands of {name} work")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
