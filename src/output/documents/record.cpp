#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "output/documents/documents.hpp"

namespace collsim {

Document document_of(const RecordResult& result) {
  const ArchiveSummary& written = result.written;
  std::vector<std::string> sentences{
      result.failure ? as_sentence(*result.failure)
                     : fmt::format("Recorded {} of {}. To replay them: collsim run {}", counted(written.calls, "call"),
                                   counted(written.ranks, "rank"), printable(shell_word(result.folder)))};
  if (!written.unrecorded.empty()) sentences.push_back(describe(written.unrecorded));
  Document document{
      .prose = [sentences](Prose& out) { out.paragraphs(sentences); },
      .sheet = {.columns = {"folder", "ranks", "calls", "status"},
                .rows =
                    [&](const Sheet::Sink& sink) {
                      sink({cell(result.folder), cell(written.ranks), cell(written.calls), cell(result.status)});
                    }},
      .fields = [&] { return Json{{"unrecorded", written.unrecorded}}; }};
  add_notes(document.notes, sentences);
  return document;
}

Document document_of(const WorkloadResult& result) {
  const DerivedWorkload& workload = result.workload;
  Document document{
      .prose = [&](Prose& out) { out.verbatim(workload.to_text()); },
      .sheet = {.columns = {"ranks"}, .rows = [&](const Sheet::Sink& sink) { sink({cell(workload.ranks)}); }},
      .fields = [&] { return Json{{"assumptions", workload.assumptions}}; }};
  add_notes(document.notes, workload.assumptions);
  return document;
}

}  // namespace collsim
