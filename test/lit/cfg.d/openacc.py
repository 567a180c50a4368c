"""The toolchain `gcc-12` is clang-22 with Debian's own GCC for OpenACC, in place of the `gcc` on the path."""

toolchains["gcc-12"] = installed_clang(22, cpu_flags, shutil.which("gfortran-12") is not None)
gcc_suffix = "-12" if lit_config.params.get("toolchain") == "gcc-12" else ""
openacc_flags = ["-g", "-fopenacc", "-foffload=disable", f"-I{source_dir / 'Inputs'}"]

for name, warnings in (("gcc", ["-Wall"]), ("gfortran", [])):
    # This builds a program that knows nothing of Ferry, to be run with `%run`.
    substitutions[f"%{name}"] = [name + gcc_suffix, *warnings, *openacc_flags]
    substitutions[f"%{name}-linked"] = [*with_flags, *substitutions[f"%{name}"]]
    substitutions[f"%{name}-listing"] = substitutions[f"%{name}-linked"]
    if not shutil.which(name + gcc_suffix):
        continue
    verbose = [name + gcc_suffix, "-v", "-E", "-xc", os.devnull]
    description = subprocess.check_output(verbose, stderr=subprocess.STDOUT, text=True)
    # Only a GCC with an offload target lists declared globals without Ferry's flags.
    if "--enable-offload-targets" in description:
        substitutions[f"%{name}-listing"] = substitutions[f"%{name}"]
    else:
        features.add(f"{name}-lists-no-globals")
    if int(re.search(r"gcc version (\d+)", description)[1]) >= 16:
        features.add(f"{name}-16")

if shutil.which("gcc") and shutil.which("gfortran"):
    features.add("has-gcc")
