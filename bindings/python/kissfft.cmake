# The package always has the host device. Where the system lacks KissFFT's header, pip's build gets it from
# the system's apt sources, which needs no privileges and works behind a mirror, or else from its repository.
find_path(CUNUFFT_KISSFFT_INCLUDE_DIR kissfft.hh PATH_SUFFIXES kissfft)

if(NOT CUNUFFT_KISSFFT_INCLUDE_DIR)
  set(folder ${PROJECT_BINARY_DIR}/kissfft)
  file(MAKE_DIRECTORY ${folder}/lists/partial)
  set(apt apt-get -qq -o Dir::State::Lists=${folder}/lists -o Dir::Cache=${folder})
  execute_process(COMMAND sh -c [["$@" update; "$@" download libkissfft-dev && dpkg-deb -x ./*.deb .]] sh ${apt}
    WORKING_DIRECTORY ${folder} OUTPUT_QUIET ERROR_QUIET)
  find_path(CUNUFFT_KISSFFT_INCLUDE_DIR kissfft.hh PATHS ${folder}/usr/include/kissfft)
endif()

if(NOT CUNUFFT_KISSFFT_INCLUDE_DIR)
  message(STATUS "cunufft: fetching KissFFT. With no network, set CMAKE_INCLUDE_PATH to the folder of kissfft.hh")
  include(FetchContent)
  FetchContent_Declare(kissfft
    GIT_REPOSITORY https://github.com/mborgerding/kissfft
    GIT_TAG 8f47a67f595a6641c566087bf5277034be64f24d # 131.1.0
    SOURCE_SUBDIR headers-only) # There is no such folder, so nothing of KissFFT's is built.
  FetchContent_MakeAvailable(kissfft)
  set(CUNUFFT_KISSFFT_INCLUDE_DIR ${kissfft_SOURCE_DIR} CACHE PATH "" FORCE)
endif()
