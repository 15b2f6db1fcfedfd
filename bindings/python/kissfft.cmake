# The package always has the host device, so pip's build fetches KissFFT where the system lacks it.
find_path(CUNUFFT_KISSFFT_INCLUDE_DIR kissfft.hh PATH_SUFFIXES kissfft)
if(NOT CUNUFFT_KISSFFT_INCLUDE_DIR)
  include(FetchContent)
  FetchContent_Declare(kissfft
    GIT_REPOSITORY https://github.com/mborgerding/kissfft
    GIT_TAG 8f47a67f595a6641c566087bf5277034be64f24d # 131.1.0
    SOURCE_SUBDIR headers-only) # There is no such folder, so nothing of KissFFT's is built.
  FetchContent_MakeAvailable(kissfft)
  set(CUNUFFT_KISSFFT_INCLUDE_DIR ${kissfft_SOURCE_DIR} CACHE PATH "" FORCE)
endif()
