#!/usr/bin/env bash
# Builds and runs consumer/ outside the checkout, in one of the ways that docs/install.md describes.
# CMakeLists.txt sets the environment.
set -euo pipefail
way=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$(dirname "$0")/consumer" "$work"
cd "$work"

# The archive lands where it was never configured to go.
unpack_archive() {
  cpack --config "$BUILD_DIR/CPackConfig.cmake" -B "$work"
  mkdir prefix
  tar -xzf cunufft-*.tar.gz -C prefix --strip-components 1
}

build_consumer() {
  cmake -S consumer -B build "$@"
  cmake --build build --parallel "$(nproc)"
  build/drop_in
}

case $way in
  find_package)
    unpack_archive
    # The MPI example is only linked here. The tests labelled mpi run it.
    [[ ! -e $BUILD_DIR/mpi/libcunufft_mpi.so ]] || mpi_program=$SOURCE_DIR/mpi/example.c
    build_consumer -DPACKAGE=cunufft -DCMAKE_PREFIX_PATH="$work/prefix" -DMPI_PROGRAM="${mpi_program:-}"
    build/native
    [[ ! -e $BUILD_DIR/perftest/cunufft-perftest ]] || prefix/bin/cunufft-perftest --help
    ;;
  find_package_finufft)
    unpack_archive
    # libcufinufft.so must work with no other library of ours.
    rm "prefix/$LIBDIR"/libcunufft.so*
    build_consumer -DPACKAGE=finufft -Dfinufft_DIR="$work/prefix/$CUFINUFFT_LIBDIR/cmake"
    ;;
  pkg_config)
    unpack_archive
    export PKG_CONFIG_PATH=$work/prefix/$LIBDIR/pkgconfig
    read -ra flags <<<"$(pkg-config --cflags --libs cunufft)"
    "$CC" -std=c99 -pedantic-errors consumer/main.c "${flags[@]}" -lm -o native
    LD_LIBRARY_PATH=$(pkg-config --variable=libdir cunufft):${LD_LIBRARY_PATH:-} ./native
    [[ -f $(pkg-config --variable=fortran_source cunufft) ]]
    ;;
  fetch_content)
    # With the outer build's sources and settings, a compiler cache already has every object of the library.
    build_consumer -DFETCHCONTENT_SOURCE_DIR_CUNUFFT="$SOURCE_DIR" -DCUNUFFT_WERROR="$WERROR"
    build/native
    ;;
  *)
    echo "unknown way: $way" >&2
    exit 2
    ;;
esac
