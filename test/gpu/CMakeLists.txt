# The fake drivers lie in one folder, under the names of the real ones.
function(ferry_add_fake name folder)
  file(GLOB sources CONFIGURE_DEPENDS fake/${folder}/*.cpp)
  add_library(${name} SHARED ${sources})
  target_include_directories(${name} PUBLIC fake)
  # Optimising them would take longer than it saves.
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/gpu/drivers ${ARGN})
endfunction()

ferry_add_fake(fake_gpu machine)
target_link_libraries(fake_gpu PRIVATE ferry_llvm Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(fake_gpu PRIVATE LINKER:--exclude-libs,ALL)

if(FERRY_CUDA_INCLUDE_DIR)
  ferry_add_fake(fake_cuda cuda OUTPUT_NAME cuda SOVERSION 1)
  # It defines functions without the parameters that cuda.h gives them.
  set_source_files_properties(fake/cuda/peer_runtime.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(fake_cuda SYSTEM PUBLIC ${FERRY_CUDA_INCLUDE_DIR})
  target_link_libraries(fake_cuda PUBLIC fake_gpu)
  find_program(FERRY_PTXAS ptxas HINTS ${FERRY_CUDA_INCLUDE_DIR}/../bin ${FERRY_CUDA_INCLUDE_DIR}/../../../bin)
endif()
if(FERRY_HSA_INCLUDE_DIR)
  ferry_add_fake(fake_hsa hsa OUTPUT_NAME hsa-runtime64 SOVERSION 1)
  target_include_directories(fake_hsa SYSTEM PUBLIC ${FERRY_HSA_INCLUDE_DIR})
  target_link_libraries(fake_hsa PUBLIC fake_gpu)
endif()

# Debian has a GPU device runtime for Clang 19 only. FERRY_TESTED_GPUS lists the vendors whose images can be built.
find_program(FERRY_CLANG19 clang++-19)
set(tested)
if(FERRY_CLANG19 AND FERRY_OMP19_DIR)
  if(FERRY_CUDA_INCLUDE_DIR AND FERRY_PTXAS)
    list(APPEND tested cuda)
  endif()
  if(FERRY_HSA_INCLUDE_DIR)
    list(APPEND tested amdgpu)
  endif()
endif()
set(FERRY_TESTED_GPUS ${tested} PARENT_SCOPE)
configure_file(gpu-cc.in gpu-cc @ONLY FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
               WORLD_READ WORLD_EXECUTE)
file(CONFIGURE OUTPUT tested.txt CONTENT "@tested@")

foreach(vendor cuda amdgpu)
  if(NOT vendor IN_LIST tested)
    message(NOTICE "The tests of the ${vendor} plugin will be skipped: they need its headers, Clang 19, "
                   "libomp-19-dev and, for cuda, ptxas")
  endif()
  foreach(toolchain ${vendor}-fake ${vendor})
    ferry_add_lit_run(lit-${toolchain} FOLDERS mapping gpu PARAMS toolchain=${toolchain})
  endforeach()
endforeach()

if(cuda IN_LIST tested)
  add_custom_target(gpu-bundle COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bundle/make --build ${PROJECT_BINARY_DIR} VERBATIM)
  add_dependencies(gpu-bundle ferry fake_cuda)
endif()
