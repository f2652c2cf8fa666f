#include <random>

#include "analysis/fit/fit.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

/// In microseconds: eager below 12 KiB, then a rendezvous with a higher latency and bandwidth.
double two_protocols(double bytes) { return bytes < 12288 ? 1.2 + bytes / 2500 : 6 + bytes / 6000; }
double one_line(double bytes) { return 2 + bytes / 5000; }

std::vector<MeasuredTable> noisy_table(const std::function<double(double)>& model, double noise, unsigned seed,
                                       double step = 2) {
  std::mt19937 random(seed);
  std::normal_distribution<double> factor(1, noise);
  std::string text = "bytes,time_us\n";
  for (Bytes size(2); size <= GiB; size = Bytes(std::llround(std::ceil(size.real() * step))))
    text += fmt::format("{},{:.6f}\n", size.value(), model(size.real()) * factor(random));
  return read_text(text).tables;
}

TEST(Fit, PredictsUnmeasuredSizesOfTwoProtocolsWithin3Percent) {
  const std::vector<Bytes> sizes{Bytes(3),     Bytes(30),     Bytes(700),     Bytes(5000),
                                 Bytes(20000), Bytes(100000), Bytes(3000000), Bytes(900000000)};
  for (unsigned seed = 0; seed < 100; ++seed) {
    const Fit fit = fit_hockney(noisy_table(two_protocols, 0.01, seed), {.predict_at = sizes});
    for (const FittedTime& prediction : fit.predictions)
      EXPECT_NEAR(in_us(prediction.time) / two_protocols(prediction.size.real()), 1, 0.03)
          << seed << ' ' << prediction.size.value();
  }
}

TEST(Fit, FindsAsManySegmentsAsThereAre) {
  int right = 0;
  for (unsigned seed = 0; seed < 50; ++seed) {
    right += fit_hockney(noisy_table(one_line, 0.01, seed), {}).segments.size() == 1 &&
                     fit_hockney(noisy_table(two_protocols, 0.01, seed), {}).segments.size() == 2
                 ? 1
                 : 0;
  }
  EXPECT_GE(right, 45);
}

TEST(Fit, PlacesTheBreakOfADenseTable) {
  const Fit fit = fit_hockney(noisy_table(two_protocols, 0.01, 1, 1.01), {});
  ASSERT_EQ(fit.segments.size(), 2);
  EXPECT_NEAR(fit.segments[1].fit.line.from.real(), 12288, 250);
}

TEST(Fit, IntervalsHoldTheTruthAboutAsOftenAsTheySay) {
  int held = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const Interval<Seconds> alpha =
        fit_hockney(noisy_table(one_line, 0.03, seed), {}).plain.alpha.value_or(Interval<Seconds>{});
    held += in_us(alpha.low) <= 2 && 2 <= in_us(alpha.high) ? 1 : 0;
  }
  EXPECT_THAT(held, AllOf(testing::Ge(176), testing::Le(199)));
}

TEST(Fit, OutliersMoveNeitherFit) {
  const auto disturbed = [](double bytes) { return one_line(bytes) * (bytes == 64 ? 20 : bytes == 0x1p20 ? 0.2 : 1); };
  const Fit fit = fit_hockney(noisy_table(disturbed, 0.01, 3), {.predict_at = {Bytes(64), MiB}});
  EXPECT_NEAR(in_us(fit.plain.line.alpha), 2, 0.04);
  for (const FittedTime& prediction : fit.predictions)
    EXPECT_NEAR(in_us(prediction.time) / one_line(prediction.size.real()), 1, 0.03);
}

TEST(Fit, IsNeverNegativeWhereLeastSquaresIs) {
  // Bandwidth that falls with size, as when buffers leave the cache, bends the curve upwards.
  const Fit fit = fit_hockney(noisy_table([](double bytes) { return 1 + std::pow(bytes, 1.1) / 1e4; }, 0.001, 1), {});
  EXPECT_LT(fit.ordinary.alpha, Seconds(0));
  EXPECT_GT(fit.plain.line.alpha, Seconds(0));
  for (const Segment& segment : fit.segments)
    EXPECT_TRUE(segment.fit.line.alpha >= Seconds(0) && segment.fit.line.beta >= ByteTime(0));
}

TEST(Fit, WarnsOutsideTheMeasuredRange) {
  const Fit fit = fit_hockney(noisy_table(one_line, 1e-6, 1), {.predict_at = {Bytes(30), 4 * GiB}});
  EXPECT_THAT(fit.warnings, ElementsAre(HasSubstr("4 GiB is outside the measured range")));
  EXPECT_NEAR(fit.half_bandwidth_bytes().value_or(0), 2 * 5000, 1);
}

TEST(Fit, GoesThroughACollectivesClosedForm) {
  std::string text =
      "# Benchmarking Allgather\n# #processes = 32\n#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n0 10 0.01 "
      "0.01 0.01\n";
  for (int size = 1; size <= 1 << 20; size *= 4)
    text += fmt::format("{0} 10 {1:.2f} {1:.2f} {1:.2f}\n", size, 31 * one_line(size));
  const Fit fit = fit_hockney(read_text(text).tables, {.algorithm = "ring"});
  EXPECT_NEAR(in_us(fit.plain.line.alpha), 2, 0.001);
  EXPECT_NEAR(fit.plain.line.beta / nanosecond_per_byte, 0.2, 0.0001);
}

TEST(Fit, ASavedFitLoadsAgain) {
  const Fit fit = fit_hockney(noisy_table(two_protocols, 1e-6, 1), {});
  const Scratch scratch;
  const HockneyModel model{load_fit(scratch.write("fit.yaml", fit_to_yaml(fit.message_lines, "a: b")))};
  for (const double size : {30.0, 1e6})
    EXPECT_NEAR(in_us(model.time(Bytes(static_cast<std::int64_t>(size)))), two_protocols(size), 1e-3);
}

TEST(Fit, RefusesTooLittleOrAmbiguousData) {
  EXPECT_THAT(input_error([] { std::ignore = fit_hockney(read_text("bytes,time_us\n8,1\n").tables, {}); }),
              HasSubstr("need at least two"));
  EXPECT_THAT(input_error([] { std::ignore = fit_hockney(read_text(file_text(forum_file())).tables, {}); }),
              HasSubstr("--benchmark"));
}

}  // namespace
}  // namespace collsim::test
