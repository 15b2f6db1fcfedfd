cmake_minimum_required(VERSION 3.25)

# Machine code for Turing, Ampere (which Ada also runs) and Hopper, and PTX for what came after.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
endif()
project(cunufft VERSION 0.1.0 DESCRIPTION "Non-uniform FFTs on NVIDIA GPUs" LANGUAGES C CXX CUDA)

option(CUNUFFT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CUNUFFT_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(CUNUFFT_BUILD_PERFTEST "Build cunufft-perftest" ${PROJECT_IS_TOP_LEVEL})
option(CUNUFFT_INSTALL "Generate the install and CPack rules" ${PROJECT_IS_TOP_LEVEL})
option(CUNUFFT_WERROR "Treat compiler warnings in the library as errors" OFF)
option(CUNUFFT_SANITIZE "Build the host code with ASan and UBSan" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
add_compile_options($<$<CONFIG:>:-O2>) # For a parent project that has no build type.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON) # A build tree can be copied to the machine with the GPU.

include(GNUInstallDirs)
find_package(CUDAToolkit 12.0 REQUIRED)
if(CUNUFFT_SANITIZE)
  include(cmake/Sanitizers.cmake)
endif()
if(CUNUFFT_BUILD_TESTS)
  enable_testing()
endif()

add_subdirectory(src)
if(CUNUFFT_BUILD_PERFTEST)
  add_subdirectory(perftest)
endif()
if(CUNUFFT_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(CUNUFFT_INSTALL)
  include(cmake/Install.cmake)
endif()
if(CUNUFFT_BUILD_TESTS)
  add_subdirectory(test)
  add_subdirectory(test/compat)
  # These load the library into programs of their own, which lack the sanitizers' runtime.
  if(NOT CUNUFFT_SANITIZE)
    add_subdirectory(bindings)
    add_subdirectory(test/package)
  endif()
endif()
