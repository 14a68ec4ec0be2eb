#pragma once

#include <filesystem>
#include <sigrep/baseline/describe.hpp>
#include <sigrep/display/table.hpp>
#include <sigrep/tabular/engine.hpp>
#include <sigrep/tabular/schema.hpp>
#include <string>
#include <vector>

namespace sigrep::tabular {

/// A fitted forecaster with the columns that it reads. A Task makes one, and Questions ask it.
struct Model {
  Schema schema;               ///< Its columns.
  Engine<> engine;             ///< Its filters and networks.
  std::string training{};      ///< How it was trained, in words.
  std::string name = "model";  ///< What messages call it.

  /// The model in a file from `save`, the `forecast` tool or Python.
  static Model load(io::TensorFile file) {
    Model model{Schema::stored_in(file), Engine<>::load(file), "", file.name()};
    require(std::ssize(model.schema.channel_names()) <= model.engine.channels(), file.name(),
            ": the file is corrupt: it names more channels than its model has");
    if (file.metadata().contains("training")) model.training = file.metadata().at("training");
    return model;
  }

  /// The same by the file's name.
  static Model load(const std::filesystem::path& file) { return load(io::TensorFile(file)); }

  /// The bytes of its file, which messages call `file`.
  std::string to_bytes(const std::string& file = "model") const {
    io::Metadata metadata = schema.to_metadata();
    metadata["training"] = training;
    return engine.fields().bytes(file, metadata);
  }

  /// Writes the file, atomically.
  void save(const std::filesystem::path& file) const {
    io::write_file(file, {to_bytes(file.string())});
  }

  /// The name of one of the layout's channels.
  const std::string& name_of(Index channel) const {
    return schema.layout.channels[static_cast<std::size_t>(channel)];
  }

  /// What the baseline chose for a channel. A model of format version 1 has no baseline.
  const ChannelChoices& choices(Index channel) const {
    return engine.choices()[static_cast<std::size_t>(channel)];
  }

  /// The layout's channels that have this role.
  std::vector<Index> channels(Role role) const {
    std::vector<Index> found;
    for (Index channel = 0; channel < std::ssize(schema.layout.channels); ++channel) {
      if (role == (engine.choices().empty() ? Role::target : choices(channel).role))
        found.push_back(channel);
    }
    return found;
  }

  /// Their names.
  std::vector<std::string> names(Role role) const {
    std::vector<std::string> found;
    for (const Index channel : channels(role)) found.push_back(name_of(channel));
    return found;
  }

  /// Whether training saw any reading of a channel.
  bool has_seen(Index channel) const { return engine.calibration().channels.count[channel] > 0; }

  /// A line for each of the layout's channels: what the baseline chose, and what the network adds.
  std::string description() const {
    std::string text;
    for (Index channel = 0; channel < std::ssize(schema.layout.channels); ++channel)
      text += name_of(channel) + ": " + description_of(channel) + ".\n";
    return text;
  }

  /// The channels, their description, the columns and the network's size.
  std::string info() const {
    const Calibration& calibration = engine.calibration();
    const io::SeriesLayout& layout = schema.layout;
    display::Table table({"channel", "index", "training readings"});
    for (Index channel = 0; const std::string& one : schema.channel_names()) {
      table.add(
          {one, std::to_string(channel), std::to_string(calibration.channels.count[channel])});
      ++channel;
    }
    std::string text = concat(table, '\n', description(), "\ntime:     ", layout.time,
                              schema.calendar() ? " (seconds since 1970, UTC)\n" : "\n");
    if (!layout.id.empty()) text += concat("id:       ", layout.id, '\n');
    if (!layout.name.empty()) text += concat("long:     ", layout.name, ',', layout.value, '\n');
    const NjodeShape shape = Forecaster<>::shape_for(engine.channels());
    text += concat("horizon:  ", describe_duration(calibration.horizon, schema.calendar()),
                   "\nwindow:   ", calibration.window, " rows\nnetwork:  latent size ",
                   shape.latent, ", ", shape.layers, " layers of ", shape.hidden, ", ",
                   engine.parameter_count(), " weights\n");
    return training.empty() ? text : concat(text, "training: ", training, '\n');
  }

 private:
  std::string description_of(Index channel) const {
    const bool follows = engine.calibration().follows_last[channel] != 0;
    if (engine.choices().empty())
      return !has_seen(channel) ? "never observed" : follows ? "the last observation" : "learned";
    std::string text = describe(choices(channel), schema.calendar());
    if (choices(channel).role != Role::target || choices(channel).count == 0) return text;
    if (!follows) return text + ".\n  The network corrects the baseline's mean and spread";
    if (engine.is_baseline())
      return text + ".\n  The network added nothing on validation, so this is the baseline alone";
    return text + ".\n  The mean is the baseline's, and the network corrects the spread";
  }
};

}  // namespace sigrep::tabular
