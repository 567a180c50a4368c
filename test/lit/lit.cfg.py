"""Compiled programs on Ferry. RUN lines are bash, with pipefail.

    lit -v BUILD/test/lit[/FOLDER[/TEST]] [--param toolchain=NAME|PATH]

The toolchain is clang-22, clang-19, one that a file in cfg.d adds, or the path of another Clang, which then only
compiles. Files in cfg.d run in this file's scope, and add to `toolchains`, `substitutions` and `features`.
"""

import atexit
import dataclasses
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import lit.formats


def without_blanks(folder):
    """lit does not quote %s and %t, so a folder whose path needs quotes is reached through a link."""
    if shlex.quote(folder) == folder:
        return folder
    scratch = tempfile.mkdtemp(prefix="ferry-lit-")
    atexit.register(shutil.rmtree, scratch)
    os.symlink(folder, f"{scratch}/tree")
    return f"{scratch}/tree"


config.ferry_source_dir = without_blanks(config.ferry_source_dir)
config.ferry_binary_dir = without_blanks(config.ferry_binary_dir)
source_dir = Path(config.ferry_source_dir) / "test/lit"
binary_dir = Path(config.ferry_binary_dir)
ferry = str(binary_dir / "bin/ferry")
runtime_dir = str(binary_dir / "lib/ferry")

with_flags = [str(source_dir / "Inputs/with-flags"), ferry]
common_flags = ["-g", "-fopenmp", f"-I{source_dir / 'Inputs'}"]
cpu_flags = ["-fopenmp-targets=x86_64-pc-linux-gnu"]
omp19_flags = ["-isystem", f"{config.omp19_dir}/clang/19/include"]
omp19_flags += ["--start-no-unused-arguments", f"-L{config.omp19_dir}", "--end-no-unused-arguments"]


@dataclasses.dataclass
class Toolchain:
    cc: list
    cxx: list
    # What REQUIRES and UNSUPPORTED lines see while this toolchain is the chosen one.
    features: list
    available: bool = True
    # Set for the tests' commands while this toolchain is the chosen one.
    environment: dict = dataclasses.field(default_factory=dict)


def installed_clang(release, flags, available=True):
    return Toolchain(
        cc=[f"clang-{release}", *common_flags, *flags],
        cxx=[f"clang++-{release}", *common_flags, *flags],
        features=[f"clang-{release}"],
        available=available and shutil.which(f"clang-{release}") is not None,
    )


def compile_only_clang(path):
    release = subprocess.check_output([path, "-dumpversion"], text=True).split(".")[0]
    driver = [str(source_dir / "Inputs/compile-then-link"), path]
    return Toolchain(
        cc=[*driver, "clang-22", *common_flags, *cpu_flags],
        cxx=[*driver, "clang++-22", *common_flags, *cpu_flags],
        features=[f"clang-{release}"],
    )


toolchains = {
    "clang-22": installed_clang(22, cpu_flags),
    "clang-19": installed_clang(19, cpu_flags + omp19_flags, os.path.isdir(config.omp19_dir)),
}

# Each value is a list of words. A name ends at the first character that is not a letter, digit, '_' or '-'.
substitutions = {
    "%ferry": [ferry],
    "%run": [ferry, "run", "--"],
    "%runtime-dir": [runtime_dir],
    "%source-dir": [config.ferry_source_dir],
    "%binary-dir": [config.ferry_binary_dir],
    "%inputs": [str(source_dir / "Inputs")],
    "%version": [config.ferry_version],
    "%cmake": [config.cmake],
}
for release in (19, 22):
    substitutions[f"%cc-{release}"] = toolchains[f"clang-{release}"].cc
    substitutions[f"%cxx-{release}"] = toolchains[f"clang-{release}"].cxx

features = config.available_features
config.suffixes = {".c", ".cpp", ".f90", ".test"}
config.excludes = {"Inputs", "cfg.d"}
config.environment["PATH"] += os.pathsep + config.llvm_tools_dir
config.environment["XDG_CACHE_HOME"] = str(binary_dir / "test/lit/cache")

for fragment in sorted((source_dir / "cfg.d").glob("*.py")):
    exec(compile(fragment.read_text(), fragment, "exec"))

chosen = lit_config.params.get("toolchain", "clang-22")
if chosen in toolchains:
    toolchain = toolchains[chosen]
elif shutil.which(chosen):
    toolchain = compile_only_clang(chosen)
else:
    lit_config.fatal(f"toolchain '{chosen}' is neither a compiler nor one of {', '.join(toolchains)}")

substitutions.update({"%cc": toolchain.cc, "%cxx": toolchain.cxx})
features.update(toolchain.features)
features.update(f"has-{name}" for name, each in toolchains.items() if each.available)
config.environment.update(toolchain.environment)
config.unsupported = not toolchain.available

config.name = "Ferry"
config.test_source_root = str(source_dir)
config.test_exec_root = str(binary_dir / "test/lit/runs" / re.sub(r"\W+", "-", chosen).strip("-"))
config.test_format = lit.formats.ShTest(execute_external=True)
config.substitutions = [(name + r"(?![\w-])", shlex.join(words)) for name, words in substitutions.items()]
lit_config.maxIndividualTestTime = lit_config.maxIndividualTestTime or 300
