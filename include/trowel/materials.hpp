#pragma once
#include <trowel/core/real3.hpp>
#include <trowel/fields.hpp>
#include <trowel/materials/field.hpp>
#include <trowel/materials/ghost_cells.hpp>
#include <trowel/materials/material_map.hpp>
#include <trowel/materials/operations.hpp>
#include <trowel/materials/traversal.hpp>
