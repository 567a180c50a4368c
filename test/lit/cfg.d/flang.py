# `%flang SOURCE` builds for the CPU device with the flags that users are given.
if shutil.which("flang-22"):
    features.add("has-flang")
substitutions["%flang"] = [str(source_dir / "flang/Inputs/flang"), ferry]
