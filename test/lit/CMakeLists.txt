configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

ferry_add_lit_run(lit)
ferry_add_lit_run(lit-clang-19 FOLDERS mapping PARAMS toolchain=clang-19)
ferry_add_lit_run(lit-gcc-12 FOLDERS openacc PARAMS toolchain=gcc-12)
foreach(toolchain check check-exact)
  ferry_add_lit_run(lit-${toolchain} FOLDERS cpu examples flang lifecycle mapping openacc routines
                    PARAMS toolchain=${toolchain})
endforeach()
