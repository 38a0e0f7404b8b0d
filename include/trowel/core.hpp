#pragma once
#include <trowel/core/csr_arrays.hpp>
#include <trowel/core/error.hpp>
#include <trowel/core/math.hpp>
#include <trowel/core/memory.hpp>
#include <trowel/core/queue.hpp>
#include <trowel/core/real3.hpp>
#include <trowel/core/spaces.hpp>
