include_guard(GLOBAL)

# cunufft_expect(<test> STATUS <exit status> OUTPUT <regex> LABELS <label>... COMMAND <target> <argument>...)
#
# A test of a program's exit status and of what it prints. CTest alone checks one or the other.
# A test with the label `gpu` is skipped where the program finds no GPU.
function(cunufft_expect test)
  cmake_parse_arguments(PARSE_ARGV 1 expected "" "STATUS;OUTPUT" "LABELS;COMMAND")
  list(POP_FRONT expected_COMMAND target)
  add_test(NAME ${test}
           COMMAND sh -c [["$0" "$@" 2>&1; echo "exit status $?"]] $<TARGET_FILE:${target}> ${expected_COMMAND})
  set_tests_properties(${test} PROPERTIES
    PASS_REGULAR_EXPRESSION "${expected_OUTPUT}.*exit status ${expected_STATUS}\n$"
    LABELS "${expected_LABELS}")
  if("gpu" IN_LIST expected_LABELS)
    set_tests_properties(${test} PROPERTIES SKIP_REGULAR_EXPRESSION "cannot use GPU 0")
  elseif(NOT CUNUFFT_HAS_HOST_DEVICE)
    set_tests_properties(${test} PROPERTIES DISABLED TRUE)
  endif()
endfunction()
