# The benchmark's programs. bench/run calls this in their folder, where `source` and `ferry` are links.
# NAME is built for the CPU device and linked with LLVM's runtime; NAME.host is the same program without offloading,
# and NAME.exact is built with --check.
VPATH = source/bench:source/examples
HEADERS = measure.h arguments.h
CC = clang-$(RELEASE) -O2 -g $(OPENMP)
CXX = clang++-$(RELEASE) -O2 -g -std=c++23 $(OPENMP)
OPENMP = -fopenmp $(TOOLCHAIN)
DEVICE = -fopenmp-targets=x86_64-pc-linux-gnu
LIBRARIES = 200

MAKEFLAGS += --no-builtin-rules
.SECONDARY:
.DELETE_ON_ERROR:

%: %.cpp $(HEADERS)
	$(CXX) $(DEVICE) $< -o $@
%: %.c $(HEADERS)
	$(CC) $(DEVICE) $< -lm -o $@
%.host: %.cpp $(HEADERS)
	$(CXX) $< -o $@
%.host: %.c $(HEADERS)
	$(CC) $< -lm -o $@
%.exact: %.cpp $(HEADERS) ferry
	$(CXX) $< $$(./ferry flags clang++-$(RELEASE) --check) -o $@
%.exact: %.c $(HEADERS) ferry
	$(CC) $< -lm $$(./ferry flags clang-$(RELEASE) --check) -o $@

heat heat.exact: heat.f90 ferry
	gfortran -O2 -g $< $$(./ferry flags gfortran $(if $(suffix $@),--check)) -o $@
poisson poisson.exact: poisson.f90 ferry
	flang-22 -O2 -g $< $$(./ferry flags flang-22 $(if $(suffix $@),--check)) -o $@

openacc: openacc.cpp $(HEADERS)
	g++ -O2 -g -std=c++23 -ftree-vectorize -fvect-cost-model=cheap $< $$(./ferry flags g++) -o $@

whole: whole.c
	clang-$(RELEASE) -O2 -static $< -o $@

fortran: fortran.f90
	flang-22 -O2 -g $< $$(./ferry flags flang-22) -o $@

start-up: | start-up.libraries
start-up.host: | start-up.host.libraries
start-up.host.libraries: DEVICE =
%.libraries: kernels.c
	mkdir -p $@
	$(CC) $(DEVICE) -fPIC -shared $< -o $@/1.so
	for copy in $$(seq 2 $(LIBRARIES)); do cp $@/1.so $@/$$copy.so; done
	touch $@
