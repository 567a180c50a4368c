find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(absl REQUIRED)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_path(FERRY_OMP_HEADER_DIR omp-tools.h REQUIRED NO_DEFAULT_PATH
          PATHS ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include ${LLVM_INCLUDE_DIRS}
          DOC "The folder of libomp's omp.h and omp-tools.h")

# The archives are named directly: LLVM's own targets would make every program load Z3, zlib and zstd.
add_library(ferry_llvm INTERFACE)
target_include_directories(ferry_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(ferry_llvm INTERFACE LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING)
foreach(component Object BinaryFormat TargetParser Support Demangle)
  target_link_libraries(ferry_llvm INTERFACE $<TARGET_FILE:LLVM${component}>)
endforeach()
target_link_options(ferry_llvm INTERFACE LINKER:--gc-sections LINKER:--as-needed)

# Of these two, only the headers are used.
add_library(ferry_headers INTERFACE)
target_include_directories(ferry_headers INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src/runtime ${PROJECT_SOURCE_DIR}/src/plugins)
target_include_directories(ferry_headers SYSTEM INTERFACE
  $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>
  $<TARGET_PROPERTY:absl::btree,INTERFACE_INCLUDE_DIRECTORIES>)
# Debian 12's Abseil includes <ciso646>, which has a #warning.
target_compile_options(ferry_headers INTERFACE -Wno-cpp)
target_link_libraries(ferry_headers INTERFACE ferry_llvm Threads::Threads ${CMAKE_DL_LIBS})
if(FERRY_SANITIZE MATCHES address)
  # Abseil's B-tree then checks its iterators, and reports through this.
  target_link_libraries(ferry_headers INTERFACE absl::raw_logging_internal)
endif()
