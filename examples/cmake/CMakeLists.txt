# Uses the installed library from a CMake project, through pkg-config.
cmake_minimum_required(VERSION 3.16)
project(evaluate C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(fruitmetrics REQUIRED IMPORTED_TARGET fruitmetrics)

add_executable(evaluate ../evaluate.c)
target_link_libraries(evaluate PRIVATE PkgConfig::fruitmetrics)
