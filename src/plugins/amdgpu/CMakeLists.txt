find_path(FERRY_HSA_INCLUDE_DIR hsa/hsa_ext_amd.h DOC "The folder that holds ROCr's hsa folder; OFF leaves the plugin out"
  HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)

ferry_add_gpu_plugin(amdgpu "${FERRY_HSA_INCLUDE_DIR}"
                     "hsa/hsa_ext_amd.h was not found (build with libhsa-runtime-dev installed, or ROCM_PATH set)")
