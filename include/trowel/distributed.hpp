#pragma once
#include <trowel/distributed/communicator.hpp>
#include <trowel/distributed/distributed_scatter.hpp>
#include <trowel/distributed/distributed_set.hpp>
#include <trowel/distributed/fetch_and_add.hpp>
