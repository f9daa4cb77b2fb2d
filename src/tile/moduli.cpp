#include "tile/moduli.h"

#include <array>
#include <cmath>
#include <sstream>

namespace clstats {
namespace {

__extension__ using Wide = __int128;

constexpr std::array<int, kMostModuli> kCoprimes{256, 255, 253, 251, 247, 241, 239, 233,
                                                 229, 227, 223, 217, 211, 199, 197, 193};

// Sixteen signed residues times signed limbs of this many bits add up within 53.
constexpr Size kMostLimbBits = 42;
// With the multiple of the product, they then add up within 31.
constexpr Size kMostLowBits = 19;

Wide product_of(Size count) {
  Wide product = 1;
  for (Size m = 0; m < count; ++m) product *= kCoprimes[m];
  return product;
}

// The number nearest to zero that is 1 modulo `modulus`, and 0 modulo the others.
Wide weight_of(int modulus, Wide product) {
  const Wide others = product / modulus;
  Wide weight = others;
  while (weight % modulus != 1) weight += others;
  return 2 * weight > product ? weight - product : weight;
}

// Takes so many of the lowest bits from `value`, as a signed number.
Size take_limb(Wide& value, Size bits) {
  const Wide base = Wide{1} << bits;
  const Wide low = ((value + base / 2) & (base - 1)) - base / 2;
  value = (value - low) / base;
  return static_cast<Size>(low);
}

// The lowest first. The top one takes what is left.
void write_limbs(std::ostream& out, Wide value, Size limbs, Size bits) {
  for (Size limb = 1; limb < limbs; ++limb) out << take_limb(value, bits) << ',';
  out << static_cast<Size>(value);
}

void write_byte_weights(std::ostream& out, int modulus) {
  std::uint64_t powers = 0, power = 1;
  for (int byte = 0; byte < 8; ++byte, power = power * 256 % modulus) powers |= power << 8 * byte;
  out << '{' << (powers & 0xFFFFFFFF) << "u," << (powers >> 32) << "u,"
      << modulus - (std::uint64_t{1} << 63) % modulus << "},";
}

std::string constants_of(Size count) {
  Wide product = product_of(count);
  const auto bits = static_cast<Size>(std::ceil(std::log2(static_cast<double>(product))));
  const Size limbs = std::max<Size>(1, ceil_div(bits - kMostLowBits, kMostLimbBits));
  const Size low_bits = std::max<Size>(0, bits - limbs * kMostLimbBits);
  const Size limb_bits = ceil_div(bits - low_bits, limbs);

  std::ostringstream out;
  out << "#define MODULUS_LIST ";
  for (Size m = 0; m < count; ++m) {
    out << "(int2)(" << kCoprimes[m] << ',' << std::llround(0x1p38 / kCoprimes[m]) << "),";
  }
  out << "\n#define BYTE_WEIGHTS ";
  for (Size m = 0; m < count; ++m) write_byte_weights(out, kCoprimes[m]);
  std::ostringstream low_weights;
  out << "\n#define WEIGHTS ";
  for (Size m = 0; m < count; ++m) {
    Wide weight = weight_of(kCoprimes[m], product);
    low_weights << take_limb(weight, low_bits) << ',';
    write_limbs(out << '{', weight, limbs, limb_bits);
    out << "},";
  }
  out << "\n#define LOW_BITS " << low_bits << "\n#define LOW_WEIGHTS " << low_weights.str()
      << "\n#define LOW_PRODUCT (" << take_limb(product, low_bits) << ')';
  write_limbs(out << "\n#define PRODUCT ", product, limbs, limb_bits);
  out << "\n#define LIMBS " << limbs << "\n#define LIMB_BASE 0x1p" << limb_bits;
  return out.str();
}

}  // namespace

double room_of(Size count) { return 0.99 * std::sqrt(static_cast<double>(product_of(count)) / 2); }

Size bits_gained(Size fewer, Size count) { return std::ilogb(room_of(count) / room_of(fewer)); }

ProgramSpec& add_moduli(ProgramSpec& spec, Size count) {
  static std::array<std::string, kMostModuli + 1> constants;
  spec.define("MODULI", count);
  if (count == 0) return spec;
  if (constants[count].empty()) constants[count] = constants_of(count);
  return spec.add_source(constants[count]).add("tile/residues/moduli");
}

}  // namespace clstats
