# These build OpenACC programs that know nothing of Ferry, to be run with `%run`.
openacc_flags = ["-g", "-fopenacc", "-foffload=disable", f"-I{source_dir / 'Inputs'}"]
substitutions["%gcc"] = ["gcc", "-Wall", *openacc_flags]
substitutions["%gfortran"] = ["gfortran", *openacc_flags]
if shutil.which("gcc") and shutil.which("gfortran"):
    features.add("has-gcc")
