#pragma once
#include <trowel/io/gmsh.hpp>
