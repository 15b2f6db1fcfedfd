# The calibration times the library's steps one by one, so it links the objects and not the C API.
add_executable(cunufft-calibrate main.cpp arrays.cu)
target_link_libraries(cunufft-calibrate PRIVATE cunufft_core CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0) # CLI11 and JSON are slow to optimise.
target_compile_options(cunufft-calibrate PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr>")
