# The bindings' tests. One whose compiler or interpreter is missing is listed as disabled.
find_program(GFORTRAN gfortran)
find_program(JULIA NAMES $ENV{JULIA} julia)
include(${PROJECT_SOURCE_DIR}/cmake/Fortran.cmake)

# The programs are compiled as docs/fortran.md tells users to. With libgfortran linked in, they can be
# copied with the build tree to a machine that has a GPU and no Fortran.
set(example_sources example.f90)
set(test_sources test_support.f90 test.f90)
foreach(program example test)
  list(TRANSFORM ${program}_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/fortran/ OUTPUT_VARIABLE sources)
  list(PREPEND sources ${fortran_dir}/cunufft.f90)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/fortran-${program})
  file(MAKE_DIRECTORY ${folder})
  add_test(NAME fortran.compile_${program} WORKING_DIRECTORY ${folder}
    COMMAND ${GFORTRAN} -std=f2018 -Wall -Wno-uninitialized -Werror -fcheck=all -static-libgfortran ${sources} -o ${program}
      $<TARGET_LINKER_FILE:cunufft> $<TARGET_FILE:CUDA::cudart>
      -Wl,-rpath,$<TARGET_FILE_DIR:cunufft>,-rpath,$<TARGET_FILE_DIR:CUDA::cudart>)
  set_tests_properties(fortran.compile_${program} PROPERTIES FIXTURES_SETUP fortran)
endforeach()
add_test(NAME fortran.module COMMAND fortran-test/test)
add_test(NAME fortran.module_on_gpu COMMAND sh -c "nvidia-smi -L || exit 77; fortran-test/test gpu")
add_test(NAME fortran.example_on_host COMMAND fortran-example/example host)
add_test(NAME fortran.example_on_gpu COMMAND sh -c "nvidia-smi -L || exit 77; fortran-example/example")
set(fortran_runs fortran.module fortran.module_on_gpu fortran.example_on_host fortran.example_on_gpu)
set_tests_properties(${fortran_runs} PROPERTIES FIXTURES_REQUIRED fortran SKIP_RETURN_CODE 77)

add_test(NAME julia.module COMMAND ${JULIA} --startup-file=no --optimize=0
  --project=${CMAKE_CURRENT_SOURCE_DIR}/julia ${CMAKE_CURRENT_SOURCE_DIR}/julia/test/runtests.jl)
set_tests_properties(julia.module PROPERTIES ENVIRONMENT CUNUFFT_LIBRARY=$<TARGET_FILE:cunufft>)

if(NOT GFORTRAN)
  set_tests_properties(fortran.compile_example fortran.compile_test ${fortran_runs} PROPERTIES DISABLED ON)
endif()
if(NOT JULIA)
  set_tests_properties(julia.module PROPERTIES DISABLED ON)
endif()
if(NOT CUNUFFT_HAS_HOST_DEVICE)
  set_tests_properties(fortran.module fortran.module_on_gpu fortran.example_on_host julia.module
    PROPERTIES DISABLED ON)
endif()

add_subdirectory(python)
