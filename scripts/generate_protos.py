"""Generate the Python code for the .proto files. Run it with `make protos`, which pins the generator."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = "handfoot_protocol.v1"


def relocate(code: str) -> str:
    """Move the generated modules to `PACKAGE`. protoc puts them in `handfoot.v1`, inside the engine."""
    code = code.replace("from handfoot.v1 import", f"from {PACKAGE} import")
    return re.sub(r"handfoot\.v1\.(\w+_pb2)", rf"{PACKAGE}.\1", code)


def run_protoc(folder: Path, out: Path) -> None:
    """Generate code and type stubs for every .proto file below a folder."""
    protos = sorted(str(path.relative_to(folder)) for path in folder.rglob("*.proto"))
    plugin = Path(sys.executable).with_name("protoc-gen-mypy")
    options = ["-I.", f"--plugin={plugin}", f"--python_out={out}", f"--mypy_out=quiet:{out}"]
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *options, *protos], cwd=folder, check=True)


def main() -> None:
    run_protoc(ROOT / "harness", ROOT / "harness")
    with tempfile.TemporaryDirectory() as out:
        run_protoc(ROOT / "protos", Path(out))
        for made in Path(out).rglob("*_pb2.py*"):
            folder = ROOT.joinpath("harness", *PACKAGE.split("."))
            folder.mkdir(exist_ok=True)
            (folder / "__init__.py").write_text('"""Generated from protos/ by `make protos`."""\n')
            (folder / made.name).write_text(relocate(made.read_text()))


if __name__ == "__main__":
    main()
