# Lays out the Fortran module's source in `fortran_dir`, as users compile it: with no preprocessor.
set(fortran_dir ${PROJECT_BINARY_DIR}/fortran)
configure_file(${PROJECT_SOURCE_DIR}/bindings/fortran/cunufft.f90 ${fortran_dir}/cunufft.f90 COPYONLY)

function(cunufft_fortran_precision precision prefix real)
  configure_file(${PROJECT_SOURCE_DIR}/bindings/fortran/precision.inc.in ${fortran_dir}/cunufft_${precision}.inc @ONLY)
endfunction()
cunufft_fortran_precision(double cunufft c_double)
cunufft_fortran_precision(single cunufftf c_float)
