# A C project outside the checkout builds against cunufft and runs on the host device.
if(NOT CUNUFFT_INSTALL OR NOT CUNUFFT_HAS_HOST_DEVICE)
  return()
endif()

cmake_path(GET CMAKE_COMMAND PARENT_PATH cmake_folder)
string(REPLACE ";" "\;" architectures "${CMAKE_CUDA_ARCHITECTURES}")
set(environment
  CMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE} "CUDAARCHS=${architectures}" "CUDAFLAGS=${CMAKE_CUDA_FLAGS}" WERROR=${CUNUFFT_WERROR}
  SOURCE_DIR=${PROJECT_SOURCE_DIR} BUILD_DIR=${PROJECT_BINARY_DIR}
  LIBDIR=${CMAKE_INSTALL_LIBDIR} CUFINUFFT_LIBDIR=${CUNUFFT_CUFINUFFT_LIBDIR}
  CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} CUDACXX=${CMAKE_CUDA_COMPILER}
  CUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/.. "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
foreach(way find_package find_package_finufft pkg_config fetch_content)
  add_test(NAME package.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/outside_project.sh ${way})
  set_tests_properties(package.${way} PROPERTIES
    ENVIRONMENT "${environment}" ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${cmake_folder}
    RESOURCE_LOCK install_manifest)
endforeach()
# It compiles the library again, so only the ci preset runs it.
set_tests_properties(package.fetch_content PROPERTIES LABELS rebuilds)

# Only so that the compiler's warnings and clang-tidy see the program.
add_library(cunufft_consumer OBJECT consumer/main.c)
target_link_libraries(cunufft_consumer PRIVATE cunufft)
