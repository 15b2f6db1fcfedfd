#!/usr/bin/env bash
# Runs GPU tests under each of compute-sanitizer's tools, and fails if any finds a fault.
#
#   test/sanitize.sh [TESTS_BINARY [GTEST_FILTER]]
#
# The default filter launches every kernel variant.
set -euo pipefail

tests=${1:-build/test/cunufft-tests}
filter=${2:-EveryKernel*/Gpu*}

for tool in memcheck racecheck initcheck synccheck; do
  echo "== $tool"
  # Some tests make CUDA calls fail on purpose.
  compute-sanitizer --tool "$tool" --report-api-errors no --error-exitcode 1 \
    "$tests" --gtest_filter="$filter" --gtest_brief=1
done
