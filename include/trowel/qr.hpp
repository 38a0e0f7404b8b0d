#pragma once
#include <trowel/qr/dense_qr_batch.hpp>
#include <trowel/qr/sparse_qr.hpp>
