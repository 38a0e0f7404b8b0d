# A project of its own that uses Trowel. Yours needs just one of the three branches.
cmake_minimum_required(VERSION 3.21)
project(TrowelConsumer LANGUAGES CXX)

if(TROWEL_FOLDER)
  add_subdirectory("${TROWEL_FOLDER}" third_party/trowel)
elseif(TROWEL_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Trowel GIT_REPOSITORY "${TROWEL_GIT_URL}" GIT_TAG "${TROWEL_GIT_TAG}")
  FetchContent_MakeAvailable(Trowel)
else()
  find_package(Trowel REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE Trowel::trowel)
