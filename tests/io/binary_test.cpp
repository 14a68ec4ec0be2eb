#include <csignal>
#include <numeric>
#include <sigrep/io/model_file.hpp>
#include <sigrep/io/npy.hpp>

#include <sys/resource.h>

#include "io/folder.hpp"
#include "io/sample_state.hpp"
#include "support/test.hpp"

namespace sigrep::test {
namespace {

namespace fs = std::filesystem;

void check_counting(const io::Array<double>& array) {
  std::vector<double> counting(24);
  std::iota(counting.begin(), counting.end(), 0);
  CHECK(array.shape == io::Shape{2, 3, 4});
  CHECK(array.values == counting);
}

std::string replaced(std::string bytes, const std::string& from, const std::string& to) {
  return bytes.replace(bytes.find(from), from.size(), to);
}

template <class State>
void load_bytes(const std::string& bytes, State& state) {
  io::TensorFile file(io::BinaryInput(bytes, "m"));
  io::load(file, state);
}

SampleState<> filled_state() {
  SampleState<> state{.layer = {},
                      .scales = Eigen::Vector2d(0.1, -1e300),
                      .counts = {7, -8, 9},
                      .seed = ~std::uint64_t{0},
                      .started = true,
                      .mode = SampleState<>::Mode::on};
  state.layer.weights << 1, 2, 3, 4, 5, 0.1F;
  return state;
}

struct SeedOnly {
  std::uint64_t seed = 0;
  static void visit_fields(auto& self, auto&& visit) { visit("seed", self.seed); }
};

}  // namespace

TEST_CASE("NumPy's files read alike in any order and type") {
  for (const char* name : {"c_f8.npy", "fortran_f4.npy", "big_endian_i2.npy"}) {
    check_counting(io::read_npy<double>(samples / name));
  }
  check_error([] { io::read_npy<double>(samples / "complex.npy"); }, "not a real number type");
}

TEST_CASE("written .npy files hold NumPy's bytes, and keep a matrix in either order") {
  const TemporaryFolder folder;
  io::write_npy(folder / "a.npy", io::read_npy<double>(samples / "c_f8.npy"));
  CHECK(io::read_file(folder / "a.npy") == io::read_file(samples / "c_f8.npy"));
  const Eigen::Matrix<float, 2, 3> matrix = filled_state().layer.weights;
  io::write_npy(folder / "a.npy", matrix);
  CHECK(io::read_npy<float>(folder / "a.npy").matrix<3>() == matrix);
  io::write_npy(folder / "a.npy", matrix.transpose());
  CHECK(io::read_npy<float>(folder / "a.npy").matrix() == matrix.transpose());
  check_error([&] { io::read_npy<float>(folder / "a.npy").matrix<3>(); }, "expected 3 columns");
  check_error([&] { io::write_npy(folder / "a.npy", io::Array<float>{{2}, {1}}); }, "do not fill");
}

TEST_CASE("a damaged .npy file is refused with its cause") {
  const std::string good = io::read_file(samples / "c_f8.npy");
  const auto check_refused = [](const std::string& bytes, const std::string& cause) {
    check_error([&] { io::read_npy<double>(io::BinaryInput(bytes, "a")); }, cause);
  };
  for (std::size_t size = 6; size < good.size(); ++size) {
    check_refused(good.substr(0, size), "truncated");
  }
  check_refused(good + 'x', "follow the end");
  check_refused("t,x\n0,1\n", "not a .npy file");
  check_refused(replaced(good, "Y\x01", "Y\x04"), "version 4.0");
  check_refused(replaced(good, "(2, 3, 4), }      ", "(999999999, 2), } "), "truncated");
  check_refused(replaced(good, "(2, 3, 4), }      ", "(99999999999, 4),}"), "past the limit");
  check_refused(replaced(good, "(2, 3", "(-2,3"), "negative");
}

TEST_CASE("Python's safetensors files are read") {
  io::TensorFile file(samples / "python.safetensors");
  check_counting(file.read<double>("half"));
  check_counting(file.read<double>("long"));
  CHECK(file.read<float>("none").shape == io::Shape{0, 3});
  CHECK(file.metadata().at("by") == "Python");
  check_error([&] { file.read<float>("other"); }, "no tensor is named \"other\"");
}

TEST_CASE("BF16 is read, and a tensor of another dtype hinders no other") {
  const std::string header = R"({"a":{"dtype":"BF16","shape":[2],"data_offsets":[0,4]},)"
                             R"("b":{"dtype":"F4","shape":[4],"data_offsets":[4,6]}})";
  const std::uint64_t length = header.size();
  const std::string bytes = concat(detail::bytes_of(&length, 1), header, "\xC0\x3F\x49\xC0", "xy");
  io::TensorFile file(io::BinaryInput(bytes, "m"));
  CHECK(file.read<float>("a").values == std::vector{1.5F, -3.140625F});
  check_error([&] { file.read<float>("b"); }, "\"b\" is of an unsupported dtype");
  CHECK(file.bytes(file.tensors().at("b")) == "xy");
}

TEST_CASE("a .npy header of Python 2 is read") {
  const std::string bytes =
      replaced(io::read_file(samples / "c_f8.npy"), "(2, 3, 4), }   ", "(2L, 3L, 4L), }");
  check_counting(io::read_npy<double>(io::BinaryInput(bytes, "a")));
}

TEST_CASE("what is written does not depend on the global locale") {
  struct Grouping : std::numpunct<char> {
    std::string do_grouping() const override { return "\1"; }
  };
  const TemporaryFolder folder;
  const auto written = [&] {
    io::write_npy(folder / "a", RowMatrix<float>::Zero(1234, 3));
    io::save(folder / "m", filled_state());
    return io::read_file(folder / "a") + io::read_file(folder / "m") + io::csv_cell(1234.5);
  };
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Grouping));
  const std::string grouped = written();
  std::locale::global(before);
  CHECK(grouped.find("(1234, 3)") != grouped.npos);
  CHECK((grouped == written()));
}

TEST_CASE("every kind of field comes back exactly, from today's file and from format version 1") {
  const TemporaryFolder folder;
  const SampleState<> saved = filled_state();
  io::save(folder / "m", saved, {{"channels", "\"é\""}});
  for (const fs::path& file : {folder / "m", samples / "version1.safetensors"}) {
    SampleState<> state;
    CHECK(io::load(file, state).at("channels") == "\"é\"");
    CHECK(state.layer.weights == saved.layer.weights);
    CHECK(state.scales == saved.scales);
    CHECK(state.counts == saved.counts);
    CHECK(state.seed == saved.seed);
    CHECK(state.started);
    CHECK(state.mode == saved.mode);
    CHECK(io::TensorFile(file).read<float>("layer.weights").values[1] == 2);  // C order
  }
}

TEST_CASE("no truncation and no flipped bit yields a different model") {
  const std::string good = io::read_file(samples / "version1.safetensors");
  SampleState<> state;
  for (std::size_t size = 0; size < good.size(); ++size) {
    check_error([&] { load_bytes(good.substr(0, size), state); }, "truncated");
  }
  const std::size_t key = good.find("sigrep.checksum");  // without it the data is merely unchecked
  for (std::size_t at = 0; at < good.size(); ++at) {
    if (at >= key && at < key + 15) continue;
    std::string bytes = good;
    bytes[at] = static_cast<char>(bytes[at] ^ (1 << at % 8));
    check_error([&] { load_bytes(bytes, state); }, "m");
  }
  CHECK(state.seed == 0);
}

TEST_CASE("a newer, foreign or mismatched file is refused, and the target stays as it was") {
  const std::string good = io::read_file(samples / "version1.safetensors");
  const auto check_refused = [](const std::string& bytes, auto state, const std::string& cause) {
    check_error([&] { load_bytes(bytes, state); }, cause);
    CHECK(state.seed == 0);
  };
  check_refused(replaced(good, "version\":\"1", "version\":\"3"), SampleState<>{}, "newer sigrep");
  check_refused("time,price\n0,1\n", SampleState<>{}, "not a safetensors file");
  check_refused(std::string("\0\0\0\x10\0\0\0\0{}", 10), SampleState<>{}, "past the limit");
  check_refused(good, SampleState<double>{}, "\"layer.weights\" is F32, expected F64");
  check_refused(good, SampleState<float, 4>{}, "\"depth\" is 3, expected 4");
  check_refused(good, SeedOnly{}, "\"counts\" has no place");
  check_refused(io::read_file(samples / "python.safetensors"), SeedOnly{}, "\"seed\" is missing");
  SampleState<> sized;
  sized.counts = {1};
  check_refused(good, sized, "has the shape (3,), expected (1,)");
}

TEST_CASE("a write that fails leaves the old file and nothing else") {
  const TemporaryFolder folder;
  io::write_file(folder / "m", {"o", "ld"});
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit full_disk{100, limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full_disk);
  const std::string message = error_of([&] { io::save(folder / "m", filled_state()); });
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, handler);
  CHECK(message.find("cannot write") != message.npos);
  check_error([&] { io::save(folder / "m", SeedOnly{}, {{"name", "\xE9"}}); }, "UTF-8");
  check_error([&] { io::write_file(folder.path, {"x"}); }, "not a regular file");
  CHECK(io::read_file(folder / "m") == "old");
  CHECK(std::distance(fs::directory_iterator(folder.path), {}) == 1);
}

TEST_CASE("a write follows a link and keeps the permissions") {
  const TemporaryFolder folder;
  io::write_file(folder / "m", {"old"});
  fs::permissions(folder / "m", fs::perms::owner_all);
  fs::create_symlink("m", folder / "link");
  io::write_file(folder / "link", {"new"});
  CHECK(io::read_file(folder / "m") == "new");
  CHECK(fs::status(folder / "m").permissions() == fs::perms::owner_all);
  fs::create_symlink("later", folder / "dangling");
  io::write_file(folder / "dangling", {"made"});
  CHECK(fs::is_symlink(folder / "dangling"));
  CHECK(io::read_file(folder / "later") == "made");
  fs::create_symlink("loop", folder / "loop");
  check_error([&] { io::write_file(folder / "loop", {"x"}); }, "loop");
}

TEST_CASE("a write does not replace the file behind an open stream") {
  const TemporaryFolder folder;
  io::write_file(folder / "log", {"kept"});
  const detail::FileHandle log(std::fopen((folder / "log").c_str(), "a"));
  check_error([&] { io::write_file(concat("/dev/fd/", fileno(log.get())), {"x"}); }, "open stream");
  CHECK(io::read_file(folder / "log") == "kept");
}

}  // namespace sigrep::test
