# cmake -DOUTPUT=<file> -P bundle.cmake
#
# Joins the files of page/ into one HTML text, as a C++ string literal. Each style sheet and each
# script takes the place of the tag that names it. The modules that a script imports come before it
# and share its scope, so their top-level names must differ, and an import cannot rename.
cmake_minimum_required(VERSION 3.25)
set(folder ${CMAKE_CURRENT_LIST_DIR}/page)

# Appends a module to `script`, after those of its imports that are not yet in `modules`.
function(add_module name)
  if(name IN_LIST modules)
    return()
  endif()
  list(APPEND modules ${name})
  file(READ ${folder}/${name} text)
  string(REGEX MATCHALL "from \"\\./[a-z_]+\\.js" imports "${text}")
  list(TRANSFORM imports REPLACE ".*/" "")
  foreach(import IN LISTS imports)
    add_module(${import})
  endforeach()
  string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  string(APPEND script "${text}\n")
  return(PROPAGATE script modules)
endfunction()

file(READ ${folder}/index.html html)
while(html MATCHES "<link rel=\"stylesheet\" href=\"([a-z_.]+)\">")
  file(READ ${folder}/${CMAKE_MATCH_1} style)
  string(REPLACE "${CMAKE_MATCH_0}" "<style>\n${style}</style>" html "${html}")
endwhile()
add_module(main.js)
string(REPLACE " src=\"main.js\">" ">\n${script}" html "${html}")
file(WRITE ${OUTPUT} "R\"page(${html})page\"\n")
