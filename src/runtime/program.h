// Programs: files under inst/kernels, generated source and build options, compiled just in time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/dtype.h"
#include "runtime/opencl.h"

namespace clstats {

class Context;

// Options and generated source are made of names, types and numbers chosen by the package. No
// user's text gets in.
class ProgramSpec {
 public:
  // Out of line, which shortens the installation.
  [[gnu::noinline]] ProgramSpec();
  [[gnu::noinline]] ProgramSpec(const ProgramSpec&);
  [[gnu::noinline]] ProgramSpec& operator=(const ProgramSpec&);
  [[gnu::noinline]] ~ProgramSpec();

  // Appends inst/kernels/<name>.cl. Every program starts with common.cl.
  ProgramSpec& add(std::string_view name);

  // Appends source that the package has generated. It must name double only through a define().
  ProgramSpec& add_source(std::string source);

  ProgramSpec& define(const char* name, Size value);
  ProgramSpec& define(const char* name, DType type);
  ProgramSpec& define_word(const char* name, const char* identifier);

  // An integer type that carries the bits of `type` unchanged, on any device.
  ProgramSpec& define_bits(const char* name, DType type) {
    return define_word(name, size_of(type) == 8 ? "ulong" : "uint");
  }

  // NVIDIA's compiler targets sm_90 whatever it is told, and refuses the instructions of sm_90a.
  // But its binary is PTX text. So the source has them as comments that start with "//sm_90a ",
  // and the binary is edited and loaded again.
  ProgramSpec& for_sm_90a();
  bool is_for_sm_90a() const { return for_sm_90a_; }

  // The files' text and the generated source, in the order of adding.
  std::string source() const;
  const std::string& last_file() const;
  const std::string& options() const { return options_; }
  bool uses_double() const { return uses_double_; }

  // Tells programs apart without reading a file. Its words are the options, then each file's name
  // or "source:" and the generated text, with spaces, control characters and % percent-encoded.
  std::string id() const;

 private:
  struct Part {
    std::string text;  // A file's name, or the source itself.
    bool generated;
  };

  std::vector<Part> parts_{{"common", false}};
  std::string options_;
  bool uses_double_ = false;
  bool for_sm_90a_ = false;
};

struct Compiled {
  OwnedProgram program;  // Null if the source does not compile.
  std::string log;       // Why not.
};

// Adds the options that every program has.
Compiled compile_source(Context& context, const std::string& source, const std::string& options);

// From the disk cache, or else from source.
OwnedProgram build_program(Context& context, const ProgramSpec& spec);

// The text of a file that the package installs, or that a setting names. Its lines end in LF,
// even if the file's end in CRLF.
std::string read_text_file(const std::string& path);

}  // namespace clstats
