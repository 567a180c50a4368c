for program in ("gfortran", "mpiexec"):
    if shutil.which(program):
        features.add(f"has-{program}")
