# Defaults for nvcc's host compiler and target architectures. Both functions run before enable_language(CUDA), and
# change nothing that the user has set through CMake's own variables or the environment.

# A VALIDATOR for find_program. nvcc rejects a host compiler that is newer than it supports while preprocessing.
function(segkit_validate_cuda_host_compiler result compiler)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} -ccbin ${compiler} -std=c++20 -E -x cu /dev/null
    RESULT_VARIABLE exit_code OUTPUT_QUIET ERROR_QUIET)
  if(NOT exit_code EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Prefers the C++ compiler, and otherwise the newest g++ that nvcc accepts.
function(segkit_select_cuda_host_compiler)
  if(CMAKE_CUDA_COMPILER_LOADED OR DEFINED CMAKE_CUDA_HOST_COMPILER OR DEFINED ENV{CUDAHOSTCXX})
    return()
  endif()
  set(candidates ${CMAKE_CXX_COMPILER} g++-15 g++-14 g++-13 g++-12 g++)
  find_program(host_compiler NAMES ${candidates} VALIDATOR segkit_validate_cuda_host_compiler NO_CACHE)
  if(NOT host_compiler)
    list(JOIN candidates ", " candidates)
    message(FATAL_ERROR "${CMAKE_CUDA_COMPILER} accepts none of these host compilers: ${candidates}. Install an older "
                        "g++ or name one in CUDAHOSTCXX. -DSEGKIT_GPU=OFF builds for the emulator alone.")
  endif()
  set(CMAKE_CUDA_HOST_COMPILER ${host_compiler} CACHE FILEPATH "nvcc's host compiler")
endfunction()

function(segkit_select_cuda_architectures)
  if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
    return()
  endif()
  set(architectures "")
  if(SEGKIT_NATIVE)
    # Unlike CMake's `native`, this skips GPUs older than sm_75 and does not fail where there is no GPU.
    execute_process(COMMAND sh ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../scripts/list_gpu_architectures.sh
      OUTPUT_VARIABLE architectures OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
  if(NOT architectures)
    set(architectures 75-real 80-real 90)
  endif()
  message(STATUS "segkit: compiling for the CUDA architectures ${architectures}")
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} PARENT_SCOPE)
endfunction()
