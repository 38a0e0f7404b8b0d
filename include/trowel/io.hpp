#pragma once
#include <trowel/io/gmsh.hpp>
#include <trowel/io/matrix_market.hpp>
#include <trowel/io/pvtu.hpp>
#include <trowel/io/vtu.hpp>
