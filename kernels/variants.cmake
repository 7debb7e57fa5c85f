# Finds the variants: every header directly inside an operation's folder, which is one that has
# common/binding.hpp. The file merge_path.hpp must define the type MergePath.

function(segkit_type_name file_name result)
  string(REPLACE "_" ";" words ${file_name})
  set(type "")
  foreach(word IN LISTS words)
    string(SUBSTRING ${word} 0 1 initial)
    string(SUBSTRING ${word} 1 -1 rest)
    string(TOUPPER ${initial} initial)
    string(APPEND type ${initial}${rest})
  endforeach()
  set(${result} ${type} PARENT_SCOPE)
endfunction()

# Gives `target` a translation unit for each variant, ending in `extension`, and the registry that lists them.
function(segkit_add_variants target extension)
  set(root ${CMAKE_CURRENT_SOURCE_DIR}/include/segkit)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated/${target})
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*/*.hpp)
  foreach(header IN LISTS headers)
    cmake_path(GET header PARENT_PATH operation)
    cmake_path(GET header STEM variant)
    if(EXISTS ${root}/${operation}/common/binding.hpp)
      segkit_type_name(${variant} type)
      configure_file(src/variant.cpp.in ${generated}/${operation}/${variant}.${extension} @ONLY)
      target_sources(${target} PRIVATE ${generated}/${operation}/${variant}.${extension})
      # Letters carry a value's padding along with it, which g++ takes for a read of uninitialised memory.
      set_source_files_properties(${generated}/${operation}/${variant}.${extension} PROPERTIES
        COMPILE_OPTIONS $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized>)
      string(APPEND declarations "namespace ops::${operation} { struct ${type}; }\n")
      string(APPEND entries "compiled<ops::${operation}::${type}>(), ")
    endif()
  endforeach()
  configure_file(src/registry.cpp.in ${generated}/registry.cpp @ONLY)
  target_sources(${target} PRIVATE ${generated}/registry.cpp)
  target_include_directories(${target} PRIVATE src)
  target_link_libraries(${target} PUBLIC segkit::headers)
endfunction()
