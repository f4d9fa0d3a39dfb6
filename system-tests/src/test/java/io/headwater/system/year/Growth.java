package io.headwater.system.year;

import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** The footprint at the end of each round, when nothing is queued. It must not rise with time. */
final class Growth {
  private record Sample(long day, long files, long inodes, long descriptors, long heapKb) {}

  /** {@code noise} is how far two samples may differ with no leak. */
  private record Measure(String name, ToLongFunction<Sample> of, long noise) {}

  private static final List<Measure> MEASURES =
      List.of(
          new Measure("Files", Sample::files, 8),
          new Measure("Inodes", Sample::inodes, 8),
          new Measure("Descriptors", Sample::descriptors, 8),
          new Measure("Live heap, KB", Sample::heapKb, 1024));

  private final List<Sample> samples = new ArrayList<>();

  void sample(SimulatedGateway gateway, Path disk) throws IOException {
    samples.add(
        new Sample(
            gateway.clock.elapsed().toDays(),
            Footprint.of(gateway.queueDir()).files(),
            Footprint.inodes(disk),
            Footprint.descriptors(),
            Footprint.liveHeapBytes() / Sizes.KB));
  }

  /** Compares the last sample with the highest of the first few. */
  void check(int firstFew) {
    Sample last = samples.get(samples.size() - 1);
    for (Measure measure : MEASURES) {
      long early = samples.stream().limit(firstFew).mapToLong(measure.of()).max().orElseThrow();
      if (measure.of().applyAsLong(last) > early + measure.noise()) {
        throw new AssertionError(measure.name() + " grow with time:\n" + table());
      }
    }
  }

  String table() {
    StringBuilder table = new StringBuilder(row("Drained, on day", Sample::day));
    table.append("|---".repeat(samples.size() + 1)).append("|\n");
    MEASURES.forEach(measure -> table.append(row(measure.name(), measure.of())));
    return table.toString();
  }

  private String row(String name, ToLongFunction<Sample> of) {
    StringBuilder row = new StringBuilder("| " + name + " |");
    samples.forEach(sample -> row.append(" %,d |".formatted(of.applyAsLong(sample))));
    return row.append('\n').toString();
  }
}
