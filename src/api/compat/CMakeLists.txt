# Adds cuFINUFFT's names to libcunufft.so, and links the same objects once more
# as libcufinufft.so, which thus needs no other file of ours beside it.

set(CUNUFFT_CUFINUFFT_ABI 2.5 CACHE STRING "The cuFINUFFT release whose option struct libcufinufft.so takes")
set(releases 2.2 2.3 2.4 2.5)
set_property(CACHE CUNUFFT_CUFINUFFT_ABI PROPERTY STRINGS ${releases})
if(NOT CUNUFFT_CUFINUFFT_ABI IN_LIST releases)
  list(JOIN releases ", " choices)
  message(FATAL_ERROR "CUNUFFT_CUFINUFFT_ABI is '${CUNUFFT_CUFINUFFT_ABI}'; it must be one of ${choices}")
endif()

add_library(cunufft_compat_settings INTERFACE)
target_link_libraries(cunufft_compat_settings INTERFACE cunufft_core)
target_include_directories(cunufft_compat_settings INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_features(cunufft_compat_settings INTERFACE cxx_std_20)
target_compile_options(cunufft_compat_settings INTERFACE -fPIC -Wall -Wextra $<$<BOOL:${CUNUFFT_WERROR}>:-Werror>)

# Gives a shared library the shim for one release's struct, and hides all else.
function(cunufft_add_entry_points library release)
  set(shim cunufft_shim_${release})
  if(NOT TARGET ${shim})
    string(REPLACE "." "" abi ${release})
    add_library(${shim} OBJECT ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cufinufft.cpp)
    target_compile_definitions(${shim} PRIVATE CUNUFFT_CUFINUFFT_ABI=${abi})
    target_include_directories(${shim} PRIVATE ${PROJECT_SOURCE_DIR}/include/cufinufft)
    target_link_libraries(${shim} PRIVATE cunufft_compat_settings)
  endif()
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:${shim}>)

  # -Bsymbolic keeps the library's calls inside it, whatever else in the process has the same names.
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  target_link_options(${library} PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic)
  set_property(TARGET ${library} APPEND PROPERTY LINK_DEPENDS ${exports})
endfunction()

# Clients get headers whose default struct is the library's, with or without CMake.
set(source_headers ${PROJECT_SOURCE_DIR}/include/cufinufft)
set(headers ${CMAKE_CURRENT_BINARY_DIR}/include)
configure_file(${source_headers}/cufinufft.h ${headers}/cufinufft.h COPYONLY)
configure_file(${source_headers}/finufft_errors.h ${headers}/finufft_errors.h COPYONLY)
file(READ ${source_headers}/cufinufft_opts.h options)
string(REPLACE "." "" abi ${CUNUFFT_CUFINUFFT_ABI})
string(REPLACE "#define CUNUFFT_CUFINUFFT_ABI 25" "#define CUNUFFT_CUFINUFFT_ABI ${abi}" options "${options}")
file(CONFIGURE OUTPUT ${headers}/cufinufft_opts.h CONTENT "${options}" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source_headers}/cufinufft_opts.h)

add_library(cufinufft SHARED)
add_library(finufft::cufinufft ALIAS cufinufft)
target_link_libraries(cufinufft PRIVATE cunufft_core INTERFACE CUDA::cudart CUDA::cufft)
target_include_directories(cufinufft INTERFACE $<BUILD_INTERFACE:${headers}>)
set_target_properties(cufinufft PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/cufinufft
  PUBLIC_HEADER "${headers}/cufinufft.h;${headers}/cufinufft_opts.h;${headers}/finufft_errors.h")

cunufft_add_entry_points(cunufft 2.5)
cunufft_add_entry_points(cufinufft ${CUNUFFT_CUFINUFFT_ABI})
