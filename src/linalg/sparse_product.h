// Products of a sparse matrix and a dense one (SpMM), which take time in proportion to the entries.
#pragma once

#include "tile/gemm.h"

namespace clstats {

// As product() of tile/gemm.h, where one operand is sparse and the other is not lazy.
Matrix sparse_product(const GemmOperand& a, const GemmOperand& b, DType type);

}  // namespace clstats
