"""The toolchains `check` and `check-exact` run every program under `ferry check`, so that a false alarm fails it.

`check-exact` also builds them with --check. A comment "On purpose: KIND, ..." excuses the line below it.
"""

features.update(f"has-{program}" for program in ("gfortran", "mpiexec") if shutil.which(program))
# Fails unless the file is strict JSON, and prints it with one sorted key on each line.
substitutions["%read-json"] = [sys.executable, "-m", "json.tool", "--sort-keys"]


def deliberate_mistakes():
    for path in source_dir.rglob("*"):
        lines = path.read_text().splitlines() if path.suffix in {".c", ".cpp", ".f90", ".h"} else []
        for next_line, line in enumerate(lines, 2):
            for kind in re.findall(r"[\w-]+", line.partition("On purpose: ")[2]):
                yield f"{kind}:{path.relative_to(source_dir)}:{next_line}\n"


instrumenting = [*with_flags, "--check"]
toolchains["check"] = installed_clang(22, cpu_flags)
toolchains["check-exact"] = Toolchain(
    cc=[*instrumenting, "clang-22", *common_flags],
    cxx=[*instrumenting, "clang++-22", *common_flags],
    features=["clang-22"],
)
if lit_config.params.get("toolchain") in ("check", "check-exact"):
    features.add("checked")
    rules = binary_dir / f"test/lit/on-purpose-{lit_config.params['toolchain']}.txt"
    rules.write_text("".join(deliberate_mistakes()))
    substitutions["%run"] = [ferry, "check", "--suppressions", str(rules), "--"]
if lit_config.params.get("toolchain") == "check-exact":
    substitutions["%flang"].insert(len(with_flags), "--check")
    for compiler in ("%gcc", "%gfortran"):
        words = [*instrumenting, *substitutions[compiler]]
        substitutions.update({compiler + variant: words for variant in ("", "-linked", "-listing")})
