// The residue number system of Ozaki scheme II (Ozaki, Uchino and Imamura, arXiv 2504.08009):
// pairwise coprime moduli of at most 256, so that residues fit int8.
#pragma once

#include "runtime/program.h"

namespace clstats {

constexpr Size kMostModuli = 16;

// The longest that rows may be, so that the first `count` moduli tell their dot products apart.
// It leaves a hundredth for rounding the rows, and for finding the multiple of the moduli's
// product.
double room_of(Size count);

// The whole bits by which rows may grow when there are `count` moduli and not `fewer`.
Size bits_gained(Size fewer, Size count);

// Adds the option MODULI, the constants of that many, and tile/residues/moduli.cl.
ProgramSpec& add_moduli(ProgramSpec& spec, Size count);

}  // namespace clstats
