# Every file but main.cpp is an example. Each is built and tested once per backend.
file(GLOB examples CONFIGURE_DEPENDS *.cpp)
list(FILTER examples EXCLUDE REGEX "/main.cpp$")

function(segkit_add_example name backend library)
  add_executable(segkit_${name}_${backend} main.cpp ${ARGN})
  target_link_libraries(segkit_${name}_${backend} PRIVATE ${library})
  add_test(NAME examples.${backend}.${name} COMMAND segkit_${name}_${backend})
  set_tests_properties(examples.${backend}.${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

foreach(example IN LISTS examples)
  cmake_path(GET example STEM name)
  segkit_add_example(${name} emulated segkit::emulated ${example})
  if(SEGKIT_GPU)
    segkit_add_example(${name} gpu segkit::segkit)
    segkit_add_as_cuda(segkit_${name}_gpu ${example})
  endif()
endforeach()
