// Programs: source files under inst/kernels plus build options, compiled on first use.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/dtype.h"
#include "runtime/opencl.h"

namespace clstats {

class Context;

// Options are names, types and numbers chosen by the package. No user's text gets in.
class ProgramSpec {
 public:
  // Out of line, which shortens the installation.
  ProgramSpec();
  ProgramSpec(const ProgramSpec&);
  ProgramSpec& operator=(const ProgramSpec&);
  ~ProgramSpec();

  // Appends inst/kernels/<name>.cl. Every program starts with common.cl.
  ProgramSpec& add(std::string_view name);
  ProgramSpec& define(const char* name, Size value);
  ProgramSpec& define(const char* name, DType type);
  ProgramSpec& define_word(const char* name, const char* identifier);

  // An integer type that carries the bits of `type` unchanged, on any device.
  ProgramSpec& define_bits(const char* name, DType type) {
    return define_word(name, size_of(type) == 8 ? "ulong" : "uint");
  }

  const std::vector<std::string>& files() const { return files_; }
  const std::string& options() const { return options_; }
  bool uses_double() const { return uses_double_; }
  std::string id() const;

 private:
  std::vector<std::string> files_{"common"};
  std::string options_;
  bool uses_double_ = false;
};

struct Compiled {
  OwnedProgram program;  // Null if the source does not compile.
  std::string log;       // Why not.
};

// Adds the options that every program has.
Compiled compile_source(Context& context, const std::string& source, const std::string& options);

// From the disk cache, or else from source.
OwnedProgram build_program(Context& context, const ProgramSpec& spec);

// The text of a file that the package installs, or that a setting names.
std::string read_text_file(const std::string& path);

}  // namespace clstats
