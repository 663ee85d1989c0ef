#include <gmock/gmock.h>

#include "support/harness.h"

namespace dsv::test {
namespace {

using testing::HasSubstr;

TEST(AtomicFile, LeavesTheOldFileUntilCommitted) {
  const Scratch scratch;
  const fs::path path = scratch.write("a.txt", "old");
  {
    AtomicFile abandoned(path);
    abandoned.write("half");
  }
  EXPECT_EQ(read_file(path, 1), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(path.parent_path()), {}), 1);
  write_file(path, "new");
  EXPECT_EQ(read_file(path, 1), "new");
}

TEST(AtomicFile, WritesThroughALink) {
  const Scratch scratch;
  fs::create_symlink(scratch.write("target", "old"), scratch / "link");
  write_file(scratch / "link", "new");
  EXPECT_EQ(read_file(scratch / "target", 1), "new");
  EXPECT_TRUE(same_file(scratch / "link", scratch / "target"));
}

TEST(AtomicFile, DoesNotReplaceALogThatOutputIsAppendedTo) {
  const Scratch scratch;
  const Owned<FILE, fclose> log(fopen(scratch.write("log", "earlier\n").c_str(), "a"));
  write_file(fmt::format("/dev/fd/{}", fileno(log.get())), "later\n");
  EXPECT_EQ(read_file(scratch / "log", 1), "earlier\nlater\n");
}

TEST(Files, ErrorsNameTheFileAndTheCause) {
  const Scratch scratch;
  EXPECT_THAT(failure_of([&] { read_file(scratch / "gone", 1); }), HasSubstr("gone: No such file"));
  EXPECT_THAT(failure_of([&] { write_file("/dev/full", "x"); }), HasSubstr("No space left"));
  EXPECT_THAT(failure_of([&] { read_file("/dev/zero", 1); }), HasSubstr("limit of 1 MB"));
}

TEST(Files, ChecksumIsSha256) {
  const Scratch scratch;
  // The example of FIPS 180-2.
  EXPECT_EQ(sha256_of_file(scratch.write("abc", "abc")),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace
}  // namespace dsv::test
