# What `cmake --install` and CPack lay out. Every path in it is relative, so the tree can be moved.
include(CMakePackageConfigHelpers)

# Folders of their own, so that a real cuFINUFFT in the same prefix is never overwritten.
set(CUNUFFT_CUFINUFFT_LIBDIR ${CMAKE_INSTALL_LIBDIR}/cunufft CACHE STRING "Where libcufinufft.so installs")
set(CUNUFFT_CUFINUFFT_INCLUDEDIR ${CMAKE_INSTALL_INCLUDEDIR}/cunufft CACHE STRING "Where its headers install")
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/cunufft)
set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
set(bindings_dir ${CMAKE_INSTALL_DATADIR}/cunufft)
set(generated ${PROJECT_BINARY_DIR}/package)

# Sets `result` to the way from one install folder to another.
function(cunufft_path_between result from to)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE path)
  set(${result} ${path} PARENT_SCOPE)
endfunction()

# The libraries remember where cuFFT was found.
set_target_properties(cunufft cufinufft PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS cunufft EXPORT cunufftTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE PATTERN cufinufft EXCLUDE)
install(TARGETS cufinufft EXPORT cufinufftTargets
  LIBRARY DESTINATION ${CUNUFFT_CUFINUFFT_LIBDIR}
  PUBLIC_HEADER DESTINATION ${CUNUFFT_CUFINUFFT_INCLUDEDIR}
  INCLUDES DESTINATION ${CUNUFFT_CUFINUFFT_INCLUDEDIR})

# The bindings install as source: a compiled Fortran module suits only one compiler.
include(${CMAKE_CURRENT_LIST_DIR}/Fortran.cmake)
install(DIRECTORY ${fortran_dir} bindings/julia DESTINATION ${bindings_dir})
install(FILES bindings/fortran/example.f90 DESTINATION ${bindings_dir}/fortran)

install(EXPORT cunufftTargets NAMESPACE cunufft:: DESTINATION ${package_dir})
install(EXPORT cufinufftTargets NAMESPACE finufft:: DESTINATION ${package_dir})
if(TARGET cunufft_mpi)
  install(TARGETS cunufft_mpi EXPORT cunufftMpiTargets)
  install(EXPORT cunufftMpiTargets NAMESPACE cunufft:: DESTINATION ${package_dir})
endif()
configure_package_config_file(cmake/cunufftConfig.cmake.in ${generated}/cunufftConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS bindings_dir)
write_basic_package_version_file(${generated}/cunufftConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/cunufftConfig.cmake ${generated}/cunufftConfigVersion.cmake DESTINATION ${package_dir})

# For find_package(finufft), in a folder that CMake searches only when finufft_DIR names it.
cunufft_path_between(to_package ${CUNUFFT_CUFINUFFT_LIBDIR}/cmake ${package_dir})
configure_file(cmake/finufftConfig.cmake.in ${generated}/finufftConfig.cmake @ONLY)
install(FILES ${generated}/finufftConfig.cmake DESTINATION ${CUNUFFT_CUFINUFFT_LIBDIR}/cmake)

cunufft_path_between(to_includedir ${pkgconfig_dir} ${CMAKE_INSTALL_INCLUDEDIR})
cunufft_path_between(to_bindings ${pkgconfig_dir} ${bindings_dir})
configure_file(cmake/cunufft.pc.in ${generated}/cunufft.pc @ONLY)
install(FILES ${generated}/cunufft.pc DESTINATION ${pkgconfig_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME cunufft-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
endif()
