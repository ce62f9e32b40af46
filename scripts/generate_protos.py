"""Generate the Python code for protos/. Run it with `make protos`, which pins the generator."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def package_of(stem: str) -> str:
    return "handfoot_bot._proto" if stem == "bot" else "handfoot_harness._proto"


def relocate(code: str) -> str:
    """protoc names modules after the proto package, `handfoot.v1`, which would lie inside the engine."""
    code = re.sub(
        r"from handfoot\.v1 import (\w+)_pb2", lambda m: f"from {package_of(m[1])} import {m[1]}_pb2", code
    )
    return re.sub(r"handfoot\.v1\.(\w+)_pb2", lambda m: f"{package_of(m[1])}.{m[1]}_pb2", code)


def main() -> None:
    protos = sorted(str(path.relative_to(ROOT / "protos")) for path in (ROOT / "protos").rglob("*.proto"))
    plugin = Path(sys.executable).with_name("protoc-gen-mypy")
    with tempfile.TemporaryDirectory() as out:
        options = ["-I.", f"--plugin={plugin}", f"--python_out={out}", f"--mypy_out=quiet:{out}"]
        subprocess.run(
            [sys.executable, "-m", "grpc_tools.protoc", *options, *protos], cwd=ROOT / "protos", check=True
        )
        for made in Path(out).rglob("*_pb2.py*"):
            folder = ROOT.joinpath("harness", *package_of(made.stem.removesuffix("_pb2")).split("."))
            folder.mkdir(exist_ok=True)
            (folder / "__init__.py").write_text('"""Generated from protos/ by `make protos`."""\n')
            (folder / made.name).write_text(relocate(made.read_text()))


if __name__ == "__main__":
    main()
