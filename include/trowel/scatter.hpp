#pragma once
#include <trowel/scatter/index_set.hpp>
#include <trowel/scatter/scatter_plan.hpp>
#include <trowel/scatter/transfer.hpp>
