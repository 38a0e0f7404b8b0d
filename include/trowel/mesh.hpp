#pragma once
#include <trowel/mesh/box.hpp>
#include <trowel/mesh/geometry.hpp>
#include <trowel/mesh/mesh.hpp>
#include <trowel/mesh/refine.hpp>
#include <trowel/mesh/topology.hpp>
#include <trowel/mesh/views.hpp>
