"""The corpus: released packages, unpacked into an ignored folder."""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from cl_lsp.analysis.model.request import Request
from cl_lsp.project.resolver import Resolver

HERE = Path(__file__).parent
_CACHE = HERE.parent.parent / ".cache" / "corpus"


@dataclass(frozen=True)
class Project:
    name: str
    package: str  # `name=version` from Debian, `name==version` from PyPI
    folder: str  # the part of the package that is kept
    checked: str = "."  # a pattern for what `check` is given
    every: int = 1  # takes only every so-manyth match

    def unpacked(self) -> Path:
        """Returns the project's folder, with the files of `setup/NAME` in it. It is downloaded once."""
        root = _CACHE / self.name
        if not root.is_dir():
            self._download(root)
        (root / "cl-lsp.toml").touch()
        if (setup := HERE / "setup" / self.name).is_dir():
            shutil.copytree(setup, root, dirs_exist_ok=True)
        return root

    def paths(self) -> list[str]:
        root = self.unpacked()
        if self.checked == ".":
            return ["."]
        return sorted(str(path.relative_to(root)) for path in root.glob(self.checked))[:: self.every]

    def kernel_files(self) -> list[Path]:
        places = [self.unpacked() / path for path in self.paths()]
        return [file for place in places for file in (sorted(place.rglob("*.cl")) if place.is_dir() else [place])]

    def _download(self, root: Path) -> None:
        _CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_CACHE) as scratch:
            folder = Path(scratch)
            if "==" in self.package:
                wheel = ["--only-binary=:all:", "--python-version=3.11"]
                pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", *wheel, self.package]
                subprocess.run(pip, cwd=folder, check=True)
                with zipfile.ZipFile(next(folder.glob("*.whl"))) as archive:
                    archive.extractall(folder)
            else:
                subprocess.run(["apt-get", "download", "-qq", self.package], cwd=folder, check=True)
                subprocess.run(["dpkg", "-x", next(folder.glob("*.deb")), folder], check=True)
            (folder / self.folder).rename(root)


def request_for(path: Path) -> Request:
    return Request(str(path), path.read_bytes().decode(errors="replace"), Resolver().resolve(str(path)).settings)


PROJECTS = {
    project.name: project
    for project in (
        Project("darktable", "darktable=4.2.1-4", "usr/share/darktable/kernels"),
        Project("hashcat", "hashcat-data=6.2.6+ds1-1", "usr/share/hashcat", "OpenCL/m*.cl", every=80),
        Project("silx", "silx==3.1.3", "silx", "**/opencl"),
        Project("pyfai", "pyFAI==2026.9.0", "pyFAI", "**/open[cC][lL]"),
        Project("pyopencl", "python-pyopencl-doc=2022.3.1-2.1", "usr/share/doc/python-pyopencl-doc/examples"),
        Project("dpctl", "dpctl==0.19.0", "dpctl/tensor/libtensor", "program.cpp"),
    )
}
