# ASan and UBSan for all host code, that of .cu files included. Any finding ends the program.
set(sanitizers -fsanitize=address -fsanitize=undefined)
foreach(flag ${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>${flag})
endforeach()
add_link_options(${sanitizers})
