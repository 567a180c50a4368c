# A part of the runtime. Tests link the parts that they need; the shared library holds all of them whole.
function(ferry_add_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" "DIRECTORIES;USES")
  list(TRANSFORM part_DIRECTORIES APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${part_DIRECTORIES})
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${part_USES} ferry_headers)
  # Vectorised copies of small structs load what was just stored in narrower pieces, and stall.
  target_compile_options(${name} PRIVATE -fno-tree-slp-vectorize -fno-plt -fno-semantic-interposition -ftls-model=initial-exec)
  set_target_properties(${name} PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${FERRY_LTO})
  if(NOT FERRY_SANITIZE)
    # With a whole part in view, the flattened functions take many minutes to optimise.
    set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  endif()
  target_sources(ferry_runtime PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

# Each front door lists its exported names in files called *.exports, as a linker version script.
file(GLOB_RECURSE export_lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.exports)

add_library(ferry_runtime SHARED)
target_link_libraries(ferry_runtime PRIVATE ferry_headers)
# The C++ library is private to Ferry, so that it neither needs nor disturbs the program's own.
target_link_options(ferry_runtime PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL LINKER:-z,nodelete,-z,defs
                    LINKER:-soname,libomptarget.so.22.1)
foreach(list IN LISTS export_lists)
  target_link_options(ferry_runtime PRIVATE "LINKER:--version-script=${list}")
endforeach()
set_target_properties(ferry_runtime PROPERTIES
  OUTPUT_NAME ferry
  NO_SONAME ON
  LINKER_LANGUAGE CXX
  LINK_DEPENDS "${export_lists}"
  INTERPROCEDURAL_OPTIMIZATION ${FERRY_LTO}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${FERRY_RUNTIME_DIR})
install(TARGETS ferry_runtime LIBRARY DESTINATION ${FERRY_RUNTIME_DIR})

# The loader sees that all of these are one file, so binaries of different releases share one table.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${FERRY_RUNTIME_DIR})
foreach(suffix "" .19.1 .20.1 .21.1 .22.1 .23.1)
  set(link ${PROJECT_BINARY_DIR}/${FERRY_RUNTIME_DIR}/libomptarget.so${suffix})
  file(CREATE_LINK libferry.so ${link} SYMBOLIC)
  install(FILES ${link} DESTINATION ${FERRY_RUNTIME_DIR})
endforeach()

ferry_add_part(ferry_support DIRECTORIES support)
ferry_add_part(ferry_engine DIRECTORIES device mapping observe USES ferry_support)
ferry_add_part(ferry_catalog DIRECTORIES catalog USES ferry_host_plugin ferry_cuda_plugin ferry_amdgpu_plugin)
ferry_add_part(ferry_platform DIRECTORIES platform USES ferry_engine ferry_catalog)
ferry_add_part(ferry_openmp DIRECTORIES abi/openmp USES ferry_platform)
ferry_add_part(ferry_openacc DIRECTORIES abi/openacc USES ferry_openmp)
set_source_files_properties(abi/openacc/routines/devices.cpp PROPERTIES
                            COMPILE_DEFINITIONS FERRY_VERSION="${PROJECT_VERSION}")

# The assembler must see a symbol and its second version in one file.
set_source_files_properties(abi/openmp/brief_tasks.cpp abi/openmp/interop_properties.cpp
                            PROPERTIES COMPILE_OPTIONS -fno-lto)

# The analysis library has a definition of its own, and must be able to leave this file in the archive.
set_source_files_properties(support/analysis.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The folder also holds Clang's own standard headers, so it must come last.
set_source_files_properties(observe/ompt/ompt.cpp observe/ompt/tool.cpp PROPERTIES
                            COMPILE_OPTIONS -idirafter${FERRY_OMP_HEADER_DIR})
