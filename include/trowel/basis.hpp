#pragma once
#include <trowel/basis/cell.hpp>
#include <trowel/basis/cell_basis.hpp>
#include <trowel/basis/cell_rule.hpp>
#include <trowel/basis/gauss.hpp>
#include <trowel/basis/lagrange.hpp>
#include <trowel/basis/matrix.hpp>
