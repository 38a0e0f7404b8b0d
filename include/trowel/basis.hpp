#pragma once
#include <trowel/basis/gauss.hpp>
#include <trowel/basis/lagrange.hpp>
#include <trowel/basis/matrix.hpp>
