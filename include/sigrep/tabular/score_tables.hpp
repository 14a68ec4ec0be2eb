#pragma once

#include <bit>
#include <sigrep/display/numbers.hpp>
#include <sigrep/display/table.hpp>
#include <sigrep/tabular/model.hpp>
#include <string>
#include <vector>

namespace sigrep::detail {

/// With more channels than this, each has one row for all leads.
inline constexpr std::size_t most_detailed_channels = 6;

inline LeadScore over_all_leads(const std::vector<LeadScore>& leads) {
  LeadScore sum;
  for (const LeadScore& lead : leads) sum += lead;
  return sum;
}

/// The leads 1, 2, 3, 6, 12 and so on, and the last.
inline bool is_shown_lead(std::size_t lead, std::size_t last) {
  return lead < 3 || lead == last || (lead % 3 == 0 && std::has_single_bit(lead / 3));
}

inline display::Table score_table(const tabular::Model& model, const LeadReport& report,
                                  double LeadErrors::* measure) {
  display::Table table({"channel", "lead", "forecasts", "model", "baseline alone", "last value",
                        "seasonal naive", "in 80% interval"});
  const std::vector<Index> channels = model.channels(Role::target);
  const bool detailed = channels.size() <= most_detailed_channels;
  for (const Index channel : channels) {
    const bool seasonal = !model.choices(channel).periods.empty();
    const auto add = [&](const std::string& lead, const LeadScore& score) {
      std::vector row{model.name_of(channel), lead, display::fixed(score.count, 0)};
      if (score.count == 0) return table.add(row);
      for (const Rival rival : {Rival::model, Rival::baseline, Rival::last, Rival::seasonal}) {
        row.push_back(rival == Rival::seasonal && !seasonal
                          ? ""
                          : display::significant(score.mean(rival).*measure, 3));
      }
      row.push_back(display::fixed(100 * score.mean(Rival::model).covered, 0) + "%");
      table.add(row);
    };
    const std::vector<LeadScore>& leads = report.scores[static_cast<std::size_t>(channel)];
    for (std::size_t lead = 1; detailed && lead <= leads.size(); ++lead) {
      if (is_shown_lead(lead, leads.size())) add(std::to_string(lead), leads[lead - 1]);
    }
    add("all", over_all_leads(leads));
  }
  return table;
}

inline std::string comparison_with(Rival rival, const LeadScore& score) {
  const double own = score.mean(Rival::model).absolute;
  const double other = score.mean(rival).absolute;
  if (std::abs(own - other) <= 0.02 * other) return "ties with";
  if (other == 0) return "has more error than";
  return concat("has ", display::fixed(100 * std::abs(own / other - 1), 0),
                own < other ? "% less" : "% more", " error than");
}

/// The errors and the coverage by lead beside those of the rivals, and their sum in words.
inline std::string score_tables(const tabular::Model& model, const LeadReport& report,
                                bool with_pinball) {
  const char* unit = report.scaled ? ", over each series' mean change between readings" : "";
  std::string text = concat("\nMean absolute error", unit, ":\n\n",
                            score_table(model, report, &LeadErrors::absolute));
  if (with_pinball) {
    text += concat("\nMean pinball loss", unit, ":\n\n",
                   score_table(model, report, &LeadErrors::pinball));
  }
  const std::vector<Index> channels = model.channels(Role::target);
  if (channels.size() > most_detailed_channels) return text;
  text += '\n';
  for (const Index channel : channels) {
    const LeadScore score = over_all_leads(report.scores[static_cast<std::size_t>(channel)]);
    if (score.count == 0) continue;
    text += concat(model.name_of(channel), ": the model ", comparison_with(Rival::last, score),
                   " the last value, and ", comparison_with(Rival::baseline, score),
                   " its baseline alone.\n");
  }
  return text;
}

}  // namespace sigrep::detail
