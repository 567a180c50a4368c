if shutil.which("flang-22"):
    features.add("has-flang")
substitutions["%flang"] = [*with_flags, "flang-22", "-g", "-fopenmp-version=52"]
