// Classifies a UEA or UCR problem from encoded windows, the plain values or the signature kernel.

#include <algorithm>
#include <iostream>
#include <sigrep/core/random.hpp>
#include <sigrep/io/ts.hpp>
#include <sigrep/learn/ridge_classifier.hpp>

#include "classify/features.hpp"
#include "classify/whole_series.hpp"
#include "support/experiment.hpp"

namespace {

using namespace sigrep;
using classify::Encoding;

/// Files come sorted by class, and a large one validates on its last rows.
void shuffle(io::LabelledSeries& data, std::uint64_t seed) {
  Random(seed).shuffle(data.series);
  Random(seed).shuffle(data.labels);
}

/// The share of `test` that is classified right. The files may order their classes differently.
double accuracy(const std::vector<int>& predicted, const std::vector<std::string>& classes,
                const io::LabelledSeries& test) {
  double right = 0;
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    if (classes[static_cast<std::size_t>(predicted[i])] ==
        test.classes[static_cast<std::size_t>(test.labels[i])])
      ++right;
  }
  return right / static_cast<double>(predicted.size());
}

/// Prints and records the class that is predicted for each series of an unlabelled file.
void report_labels(example::Experiment& experiment, const std::vector<int>& predicted,
                   const std::vector<std::string>& classes) {
  std::string text = "series,class\n";
  for (int series = 0; const int label : predicted) {
    text += concat(++series, ',', io::csv_cell(classes[static_cast<std::size_t>(label)]), '\n');
  }
  io::write_file(experiment.path("labels.csv"), {text});
  std::cout << '\n' << text;
}

void run(example::Experiment& experiment, const std::string& train_file,
         const std::string& test_file) {
  io::LabelledSeries train = io::read_ts(train_file);
  const io::LabelledSeries test = test_file.empty() ? io::LabelledSeries{} : io::read_ts(test_file);
  const Index count = std::ssize(train.series), tested = std::ssize(test.series),
              channels = train.series[0].cols();
  require(!train.labels.empty(), train_file, ": a training file needs labels");
  const bool scored = !test.labels.empty();
  if (!train.times.empty() || !test.times.empty()) {
    std::cout << "Time stamps give the order of the points; their spacing is not used.\n";
  }
  if (tested > 0) {
    require(test.series[0].cols() == channels, test_file, ": expected the ", channels,
            " channels of the training file, got ", test.series[0].cols());
  }
  if (channels > classify::most_channels) {
    std::cout << "A JL map takes the " << channels << " channels to " << classify::most_channels
              << ".\n";
  }
  shuffle(train, experiment.seed());
  classify::Series all = std::move(train.series);
  all.insert(all.end(), test.series.begin(), test.series.end());
  all = classify::standardised(all, count, experiment.seed());

  const auto signature =
      classify::window_features(all, count, Encoding::signature, experiment.seed());
  const auto reservoir =
      classify::window_features(all, count, Encoding::reservoir, experiment.seed());
  RowMatrix<float> both(signature.rows(), signature.cols() + reservoir.cols());
  both << signature, reservoir;

  example::Table table({"Encoder", "Features", "Validation error", "Test accuracy"});
  example::Plot plot({.title = "Validation error",
                      .x_label = "encoder",
                      .y_label = "squared error over variance"});
  std::vector<std::string> names;
  std::vector<double> errors, accuracies;
  std::vector<std::vector<int>> predictions;
  const auto evaluate = [&](const std::string& name, const RowMatrix<float>& features,
                            bool are_products = false) {
    const RidgeOptions options{.validation_rows = count > 2000 ? count / 5 : 0};
    const auto classifier =
        are_products ? fit_ridge_classifier_to_gram(features.topRows(count), train.labels, options)
                     : fit_ridge_classifier(features.topRows(count), train.labels, options);
    names.push_back(name);
    errors.push_back(classifier.scores.validation_error);
    experiment.record("encoders/" + name + "/validation_error", errors.back());
    if (tested > 0) predictions.push_back(classifier.predict(features.bottomRows(tested)));
    if (scored) {
      accuracies.push_back(accuracy(predictions.back(), train.classes, test));
      experiment.record("encoders/" + name + "/accuracy", accuracies.back());
    }
    table.add({name, std::to_string(features.cols()), example::fixed(errors.back(), 4),
               scored ? example::fixed(100 * accuracies.back(), 1) + "%" : "-"});
    plot.points({static_cast<double>(errors.size())}, {errors.back()}, {.label = name});
  };
  evaluate("signature", signature);
  evaluate("reservoir", reservoir);
  evaluate("both", both);
  evaluate("values", classify::value_features(all));
  if (count <= classify::most_for_kernel) {
    const RowMatrix<float> products = classify::kernel_products(all, train.labels);
    evaluate("kernel", products, true);
    evaluate("signature and kernel", classify::joint_products(products, signature), true);
  }

  const auto best =
      static_cast<std::size_t>(std::min_element(errors.begin(), errors.end()) - errors.begin());
  std::cout << table << "Chosen on the training file: " << names[best] << '\n';
  experiment.record("chosen", names[best]);
  experiment.save("validation.svg", {plot}, 1);
  if (tested > 0 && !scored) report_labels(experiment, predictions[best], train.classes);
  if (!scored) return;
  std::cout << "Test accuracy: " << example::fixed(100 * accuracies[best], 1) << "%\n";
  experiment.record("accuracy", accuracies[best]);
}

}  // namespace

int main(int argc, char** argv) {
  example::Experiment experiment("classify", "Classifies the time series of a pair of .ts files.");
  std::string train, test;
  experiment.required("TRAIN", &train, "The training file, which chooses every setting");
  experiment.option("TEST", &test,
                    "The test file, which is scored, or labelled if it has no labels");
  return experiment.run(argc, argv, [&] { run(experiment, train, test); });
}
