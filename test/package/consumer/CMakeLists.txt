# An outside project. It fetches cunufft from REPOSITORY if that is given, and else finds PACKAGE.
cmake_minimum_required(VERSION 3.25)
project(consumer C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(cunufft GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(cunufft)
  get_directory_property(folders DIRECTORY ${cunufft_SOURCE_DIR} SUBDIRECTORIES)
  if(NOT folders STREQUAL "${cunufft_SOURCE_DIR}/src")
    message(FATAL_ERROR "As a subproject, cunufft should build only its library, not ${folders}")
  endif()
else()
  find_package(${PACKAGE} REQUIRED)
endif()

add_executable(drop_in main.c)
target_compile_definitions(drop_in PRIVATE DROP_IN)
target_link_libraries(drop_in PRIVATE finufft::cufinufft m)

if(NOT PACKAGE STREQUAL "finufft")
  add_executable(native main.c)
  target_link_libraries(native PRIVATE cunufft::cunufft m)
endif()
