# libcunufft_mpi, which calls only the public API of the core, and borrows its header-only table of handles.
find_package(MPI COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(STATUS "cunufft: MPI was not found (Debian: libopenmpi-dev), so libcunufft_mpi is left out")
  return()
endif()

add_library(cunufft_mpi SHARED api.cpp group.cpp summer.cpp)
add_library(cunufft::mpi ALIAS cunufft_mpi)
target_compile_features(cunufft_mpi PRIVATE cxx_std_20)
target_compile_options(cunufft_mpi PRIVATE -Wall -Wextra $<$<BOOL:${CUNUFFT_WERROR}>:-Werror>)
# MPI's old C++ bindings would need a library of their own.
target_compile_definitions(cunufft_mpi PUBLIC "$<BUILD_INTERFACE:OMPI_SKIP_MPICXX;MPICH_SKIP_MPICXX>")
target_include_directories(cunufft_mpi
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(cunufft_mpi
  PUBLIC cunufft::cunufft $<BUILD_INTERFACE:MPI::MPI_C> PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
set(exports ${PROJECT_SOURCE_DIR}/src/api/compat/exports.map)
target_link_options(cunufft_mpi PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic)
set_target_properties(cunufft_mpi PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME mpi LINK_DEPENDS ${exports}
  PUBLIC_HEADER ${CMAKE_CURRENT_SOURCE_DIR}/include/cunufft_mpi.h INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)

if(CUNUFFT_BUILD_EXAMPLES)
  add_executable(mpi-example example.c)
  target_link_libraries(mpi-example PRIVATE cunufft::mpi CUDA::cudart_static m)
  set_target_properties(mpi-example PROPERTIES C_STANDARD 99)
endif()
if(CUNUFFT_BUILD_TESTS)
  add_subdirectory(test)
endif()
