find_path(FERRY_CUDA_INCLUDE_DIR cuda.h DOC "The folder of the CUDA Driver API's header; OFF leaves the plugin out"
  HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda /opt/cuda
  PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)

ferry_add_gpu_plugin(cuda "${FERRY_CUDA_INCLUDE_DIR}" "cuda.h was not found (build with CUDA_PATH set to a CUDA toolkit)")
