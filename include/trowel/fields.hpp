#pragma once
#include <trowel/fields/fill.hpp>
