// Run by the build as `print-model NAME FILE`: prints a source file that holds FILE's bytes.

#include <fmt/core.h>

#include <fstream>

int main(int /*argc*/, char** argv) {
  std::ifstream file(argv[2], std::ios::binary);
  fmt::print("#include \"dsv/detect/trained/model_file.h\"\n");
  fmt::print("static const char kBytes[] = {{\n");
  for (char byte = 0; file.get(byte);) {
    fmt::print("'\\x{:x}',\n", static_cast<unsigned char>(byte));
  }
  fmt::print("}};\n");
  fmt::print("constinit const std::string_view dsv::trained::{}{{kBytes, sizeof kBytes}};\n",
             argv[1]);
  return file.eof() ? 0 : 1;
}
