find_program(FERRY_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

# Debian cannot install libomp-19-dev beside libomp-22-dev, so scripts/install-packages unpacks it under /opt.
find_path(FERRY_OMP19_DIR libomptarget.so.19.1 NO_DEFAULT_PATH
          PATHS /opt/libomp-19-dev/usr/lib/llvm-19/lib /usr/lib/llvm-19/lib
          DOC "The library folder of libomp-19-dev")

# One run of lit under ctest, over FOLDERS of test/lit or over all of it. PARAMS are lit's NAME=VALUE parameters.
function(ferry_add_lit_run name)
  cmake_parse_arguments(PARSE_ARGV 1 run "" "" "FOLDERS;PARAMS")
  if(NOT run_FOLDERS)
    set(run_FOLDERS .)
  endif()
  list(TRANSFORM run_FOLDERS PREPEND ${PROJECT_BINARY_DIR}/test/lit/)
  list(TRANSFORM run_PARAMS PREPEND --param=)
  add_test(NAME ${name} COMMAND ${FERRY_LIT} --succinct --verbose --show-unsupported ${run_PARAMS} ${run_FOLDERS})
  set_tests_properties(${name} PROPERTIES LABELS lit TIMEOUT 1200 PROCESSORS 2
                       SKIP_REGULAR_EXPRESSION "Unsupported: +[0-9]+ \\(100\\.00%\\)")
endfunction()
