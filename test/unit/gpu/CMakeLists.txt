ferry_add_unit_test(gpu_tests ferry_cuda_plugin ferry_amdgpu_plugin fake_gpu)
set(gpu_cc ${PROJECT_BINARY_DIR}/test/gpu/gpu-cc)
target_compile_definitions(gpu_tests PRIVATE IMAGES_DIR="${CMAKE_CURRENT_BINARY_DIR}"
                           DRIVERS_DIR="${PROJECT_BINARY_DIR}/test/gpu/drivers")

function(add_images vendor architectures fake)
  if(NOT vendor IN_LIST FERRY_TESTED_GPUS)
    return()
  endif()
  add_dependencies(gpu_tests ${fake})
  foreach(name kernels host_calls)
    # These libraries are only read. Without the default libraries, their CPU images do not load LLVM's runtime.
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/image/${name}.cpp)
    add_custom_command(OUTPUT ${name}.${vendor} DEPENDS ${source} ${gpu_cc}
      COMMAND ${gpu_cc} clang++ --gpu=${architectures} --twin -O1 -fno-exceptions -fPIC -shared -nodefaultlibs
              ${source} -lomp -lc -o ${name}.${vendor})
    target_sources(gpu_tests PRIVATE ${name}.${vendor})
  endforeach()
endfunction()
add_images(cuda sm_90 fake_cuda)
add_images(amdgpu gfx90a fake_hsa)
if(cuda IN_LIST FERRY_TESTED_GPUS)
  add_custom_command(OUTPUT empty.sm_90a
    COMMAND ${FERRY_PTXAS} -arch sm_90a ${PROJECT_SOURCE_DIR}/test/gpu/bundle/empty.ptx -o empty.sm_90a)
  target_sources(gpu_tests PRIVATE empty.sm_90a)
endif()

# These two call their fake directly, and need the vendor's header.
if(TARGET fake_cuda)
  target_sources(gpu_tests PRIVATE vendors/cuda_test.cpp)
  target_link_libraries(gpu_tests PRIVATE fake_cuda)
endif()
if(TARGET fake_hsa)
  target_sources(gpu_tests PRIVATE vendors/amdgpu_test.cpp)
  target_link_libraries(gpu_tests PRIVATE fake_hsa)
endif()
