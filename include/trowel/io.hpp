#pragma once
#include <trowel/io/gmsh.hpp>
#include <trowel/io/vtu.hpp>
