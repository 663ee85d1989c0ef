"""Runs clang-tidy on each source file in build/, except those that it has passed unchanged.

A verdict is keyed by clang-tidy's version and settings, the compile command, and the content of
the file and of every header that the compiler read for it.
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "dsv-ci" / "tidy"
TIDY = os.environ.get("CLANG_TIDY", "clang-tidy")


def output_of(*words: str) -> str:
    return subprocess.run(words, cwd=BUILD, capture_output=True, text=True, check=True).stdout


@cache
def checksum(path: str) -> str:
    return hashlib.sha256((BUILD / path).read_bytes()).hexdigest()


def key(entry: dict[str, str], version: str) -> str:
    _, *inputs = output_of("ninja", "-t", "deps", entry["output"]).strip().splitlines()
    sums = [checksum(path.strip()) for path in ["../.clang-tidy", entry["file"], *inputs]]
    command = entry["command"].replace(str(ROOT), "")
    return hashlib.sha256(json.dumps([version, command, sums]).encode()).hexdigest()


def passes(entry: dict[str, str], version: str) -> bool:
    verdict = PASSED / key(entry, version)
    if verdict.exists():
        return True
    words = [TIDY, "--quiet", "-p", ".", entry["file"]]
    done = subprocess.run(words, cwd=BUILD, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout + done.stderr, flush=True)
        return False
    verdict.touch()
    return True


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    version = output_of(TIDY, "--version").splitlines()[0]
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    ours = [entry for entry in entries if entry["file"].startswith("../")]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(lambda entry: passes(entry, version), ours))
    print(f"clang-tidy: {sum(verdicts)} of {len(verdicts)} files are clean")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
