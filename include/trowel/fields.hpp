#pragma once
#include <trowel/fields/copy.hpp>
#include <trowel/fields/fill.hpp>
#include <trowel/fields/group.hpp>
