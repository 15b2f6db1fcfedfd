# The ABI, cuFINUFFT's names and the one-shot calls.
find_package(GTest REQUIRED)
set(cufinufft_headers ${PROJECT_SOURCE_DIR}/include/cufinufft)

add_library(cunufft_abi OBJECT abi.c)
target_include_directories(cunufft_abi PRIVATE ${cufinufft_headers})
target_link_libraries(cunufft_abi PRIVATE cunufft CUDA::toolkit)
target_compile_options(cunufft_abi PRIVATE -std=c99 -pedantic-errors -Wall -Wextra -Werror)

add_library(cunufft_cpp_header OBJECT cpp_header.cpp)
target_link_libraries(cunufft_cpp_header PRIVATE cunufft)
target_compile_options(cunufft_cpp_header PRIVATE
  -std=c++17 -O0 -pedantic-errors -Wall -Wextra -Wshadow -Wconversion -Werror)

if(NOT CUNUFFT_SANITIZE)
  add_executable(thrust-test thrust.cu)
  target_link_libraries(thrust-test PRIVATE cunufft)
  target_compile_options(thrust-test PRIVATE -std=c++17 -Xcompiler=-O0)
  add_test(NAME cpp.thrust COMMAND thrust-test)
  set_tests_properties(cpp.thrust PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
endif()

foreach(library cunufft cufinufft)
  add_test(NAME abi.exports_of_${library} COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
    -DLIBRARY=$<TARGET_FILE:${library}> -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)
endforeach()

# These join the main suite, on both devices. They take far longer to compile than to run.
set(sources cufinufft_test.cpp habits_test.cpp one_shot_test.cpp)
target_sources(cunufft-tests PRIVATE ${sources} $<TARGET_OBJECTS:cunufft_shim_2.5>)
target_include_directories(cunufft-tests PRIVATE ${cufinufft_headers})
set_source_files_properties(${sources} TARGET_DIRECTORY cunufft-tests PROPERTIES COMPILE_OPTIONS -O0)

if(NOT CUNUFFT_HAS_HOST_DEVICE)
  return()
endif()
add_executable(old-struct-test old_struct_test.cpp)
target_compile_features(old-struct-test PRIVATE cxx_std_20)
target_compile_options(old-struct-test PRIVATE -O0)
target_link_libraries(old-struct-test PRIVATE GTest::gtest_main ${CMAKE_DL_LIBS})
add_test(NAME abi.old_structs COMMAND old-struct-test)

# What each value of CUNUFFT_CUFINUFFT_ABI builds. Only the shim is compiled again.
get_property(releases CACHE CUNUFFT_CUFINUFFT_ABI PROPERTY STRINGS)
foreach(release ${releases})
  add_library(cufinufft-${release} MODULE)
  target_link_libraries(cufinufft-${release} PRIVATE cunufft_core)
  cunufft_add_entry_points(cufinufft-${release} ${release})
  add_dependencies(old-struct-test cufinufft-${release})
endforeach()
