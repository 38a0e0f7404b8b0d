#pragma once
#include <trowel/core.hpp>
#include <trowel/dg/arrays.hpp>
#include <trowel/dg/faces.hpp>
#include <trowel/dg/mortar_plan.hpp>
#include <trowel/dg/tree.hpp>
