// collsim._native: runs a command of commands/ for the Python package.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <chrono>
#include <future>
#include <mutex>
#include <sstream>

#include "commands/commands.hpp"
#include "commands/progress.hpp"
#include "core/text.hpp"
#include "output/json/json.hpp"
#include "python/algorithms.hpp"

namespace collsim::python {
namespace {

namespace py = pybind11;

/// Files and hosts may have names that are not UTF-8.
py::str to_python(const std::string& text) { return py::bytes(text).attr("decode")("utf-8", "replace"); }

py::str written(const std::function<void(std::ostream&)>& writer) {
  std::ostringstream out;
  {
    const py::gil_scoped_release released;
    writer(out);
  }
  return to_python(out.str());
}

/// Collects all that one command says. The command runs in a thread of its own, which never calls Python.
class Outcome final : public commands::Console {
 public:
  explicit Outcome(std::string prefix) : prefix_(std::move(prefix)) {}

  [[nodiscard]] RequestContext context() override {
    const auto on_progress = [this,
                              display = commands::ProgressDisplay(unshown_, false)](const Progress& progress) mutable {
      const std::scoped_lock lock(mutex_);
      display(progress);
    };
    return {.prefix = prefix_, .on_progress = on_progress, .stop = stop_.get_token()};
  }
  void show(const Note& note) override {
    const std::scoped_lock lock(mutex_);
    notes_.push_back(printable(note.text));
    if (note.kind == Note::Kind::Warning) unshown_ << "warning: " << notes_.back() << '\n';
  }
  void show_failure(const std::string& line) override { failures_.push_back(line); }
  void print(const std::function<void(std::ostream&, Styles)>& writer) override { writer(printed_, {}); }
  void keep(const std::function<commands::KeptResult()>& copy) override { kept_ = copy(); }

  /// Only the main thread of Python handles Ctrl-C, and only while it has the GIL. So this takes that now and then.
  void run(const commands::Command& command, const commands::Arguments& arguments) {
    constexpr std::chrono::milliseconds patience{50};
    std::future<commands::ExitStatus> work =
        std::async(std::launch::async, [&] { return commands::run_on(*this, command, arguments); });
    try {
      for (bool is_done = false; !is_done;) {
        {
          const py::gil_scoped_release released;
          is_done = work.wait_for(patience) == std::future_status::ready;
        }
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
        show_messages();
      }
    } catch (const py::error_already_set&) {
      stop_.request_stop();
      const py::gil_scoped_release released;
      work.wait();
      throw;
    }
    has_passed_ = work.get() == commands::ExitStatus::Done;
  }

  [[nodiscard]] bool has_passed() const { return has_passed_; }
  [[nodiscard]] py::str failures() const { return to_python(join(failures_, "\n")); }
  [[nodiscard]] py::str notes() const { return to_python(join(notes_, "\n")); }
  /// What the command printed or, if that went to a file, its table.
  [[nodiscard]] py::str text() const {
    if (!printed_.view().empty() || !kept_.document) return to_python(printed_.str());
    return written([this](std::ostream& out) { find_format("table").write(out, kept_.document(), {}); });
  }
  [[nodiscard]] py::str rows_as_json() const {
    return written([this](std::ostream& out) {
      const Sheet sheet = kept_.document ? kept_.document().sheet : Sheet();
      write_as_json(out, {.sheet = sheet, .fields = [&sheet] { return Json{{"columns", sheet.columns}}; }}, {});
    });
  }
  [[nodiscard]] py::str fields_as_json() const {
    if (!kept_.document) return "{}";
    return written([this](std::ostream& out) {
      Document document = kept_.document();
      document.rows_with_fields = Sheet();
      write_as_json(out, document, {});
    });
  }
  [[nodiscard]] std::optional<py::str> html() const {
    return kept_.write_report ? std::optional(written(kept_.write_report)) : std::nullopt;
  }

 private:
  void show_messages() {
    std::unique_lock lock(mutex_);
    const std::string text = std::exchange(unshown_, {}).str();
    lock.unlock();
    if (!text.empty()) py::module_::import("sys").attr("stderr").attr("write")(to_python(text));
  }

  std::string prefix_;
  std::stop_source stop_;
  std::mutex mutex_;
  /// Progress and warnings.
  std::ostringstream unshown_;
  std::vector<std::string> notes_;
  std::vector<std::string> failures_;
  std::ostringstream printed_;
  commands::KeptResult kept_;
  bool has_passed_ = false;
};

std::unique_ptr<Outcome> call(const commands::Command& command, std::vector<std::string> operands,
                              std::map<std::string, std::vector<std::string>, std::less<>> flags, std::string prefix) {
  std::unique_ptr<Outcome> outcome = std::make_unique<Outcome>(std::move(prefix));
  outcome->run(command, {.operands = std::move(operands), .flags = std::move(flags)});
  return outcome;
}

template <typename Error>
void add_exception(py::module_& module, const char* name, py::handle base) {
  static py::handle type;
  type = py::exception<Error>(module, name, base).release();
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 asks for this signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      PyErr_SetObject(type.ptr(), to_python(error.what()).ptr());
    }
  });
}

void define_module(py::module_& module) {
  module.attr("version") = COLLSIM_VERSION;
  add_exception<InputError>(module, "InputError", PyExc_ValueError);
  add_exception<InternalError>(module, "InternalError", PyExc_RuntimeError);
  py::class_<Outcome>(module, "Outcome")
      .def("has_passed", &Outcome::has_passed)
      .def("failures", &Outcome::failures)
      .def("notes", &Outcome::notes)
      .def("text", &Outcome::text)
      .def("rows_as_json", &Outcome::rows_as_json)
      .def("fields_as_json", &Outcome::fields_as_json)
      .def("html", &Outcome::html);
  py::class_<commands::Flag>(module, "Flag")
      .def_readonly("name", &commands::Flag::name)
      .def_readonly("value", &commands::Flag::value)
      .def_readonly("help", &commands::Flag::help)
      .def_readonly("repeats", &commands::Flag::repeats);
  py::class_<commands::Command>(module, "Command")
      .def_readonly("name", &commands::Command::name)
      .def_readonly("summary", &commands::Command::summary)
      .def_readonly("operand", &commands::Command::operand)
      .def_readonly("most_operands", &commands::Command::most_operands)
      .def_readonly("flags", &commands::Command::flags)
      .def("call", &call);
  module.def("commands", &commands::all_commands);
  module.def("register_generator", &register_generator);
}

}  // namespace
}  // namespace collsim::python

// NOLINTNEXTLINE: the macro's own code.
PYBIND11_MODULE(_native, module) { collsim::python::define_module(module); }
