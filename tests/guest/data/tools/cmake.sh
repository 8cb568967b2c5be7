#!/bin/sh -e
printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(app C)' 'add_executable(app app.c)' \
  'enable_testing()' 'add_test(NAME app COMMAND app)' >CMakeLists.txt
echo 'int main(void) { return 0; }' >app.c
cmake -S . -B build -DCMAKE_C_COMPILER_LAUNCHER=ccache
make -C build clean all test
