cmake_minimum_required(VERSION 3.21)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
project(spread LANGUAGES C CXX)

find_package(modqcd REQUIRED COMPONENTS task)

add_executable(modqcd-spread spread.cpp)
target_link_libraries(modqcd-spread PRIVATE modqcd::task)
