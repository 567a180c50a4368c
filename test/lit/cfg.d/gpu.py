"""The toolchains cuda-fake and amdgpu-fake, and cuda and amdgpu for a real GPU.

Their features are `gpu`, the vendor, and `fake-gpu` or `real-gpu`. `%cc --gpu=ARCH,...` builds for other GPUs.
"""

gpu_dir = binary_dir / "test/gpu"
tested_vendors = (gpu_dir / "tested.txt").read_text().strip().split(";")


def gpu_toolchain(vendor, flags, kind, available, environment):
    return Toolchain(
        cc=[str(gpu_dir / "gpu-cc"), "clang", *flags, *common_flags],
        cxx=[str(gpu_dir / "gpu-cc"), "clang++", *flags, *common_flags],
        features=["clang-19", "gpu", vendor, kind],
        available=available and vendor in tested_vendors,
        environment=environment,
    )


def installed_gpu(vendor, detector):
    """The architecture of the first GPU, or None. Only the chosen toolchain's driver is started."""
    if lit_config.params.get("toolchain") != vendor or vendor not in tested_vendors:
        return None
    detector = Path(shutil.which("clang-19")).resolve().with_name(detector)
    found = subprocess.run([detector], capture_output=True, text=True, check=False).stdout.split()
    return found[0] if found else None


for vendor, architecture, detector in (("cuda", "sm_90", "nvptx-arch"), ("amdgpu", "gfx90a", "amdgpu-arch")):
    # Without CPU devices, no test can pass by running the twin image on one of those.
    faked = {"LD_LIBRARY_PATH": str(gpu_dir / "drivers"), "FERRY_CPU_DEVICES": "0"}
    toolchains[f"{vendor}-fake"] = gpu_toolchain(vendor, [f"--gpu={architecture}", "--twin"], "fake-gpu", True, faked)

    real = installed_gpu(vendor, detector)
    visible = {name: value for name, value in os.environ.items() if name.endswith("_VISIBLE_DEVICES")}
    toolchains[vendor] = gpu_toolchain(vendor, [f"--gpu={real}"], "real-gpu", real is not None, visible)
