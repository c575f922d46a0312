# cmake -S . -B build -DCMAKE_PREFIX_PATH=<where modqcd is installed> && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(modqcd_examples LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(modqcd REQUIRED)

foreach(source IN ITEMS contract.cpp produce.cpp solve.c)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE modqcd::modqcd)
endforeach()
