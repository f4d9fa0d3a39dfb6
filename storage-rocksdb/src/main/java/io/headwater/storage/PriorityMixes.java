package io.headwater.storage;

import io.headwater.core.model.Priority;
import io.headwater.core.queue.Priorities;
import io.headwater.core.queue.PriorityMix;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import io.headwater.core.queue.TableProgress;
import io.headwater.storage.format.Extent;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Works out a {@link PriorityMix} from a table's extents, each of which has one route. */
final class PriorityMixes {
  private PriorityMixes() {}

  static PriorityMix of(
      List<Extent> extents,
      int slot,
      TableProgress progress,
      Priorities priorities,
      long highFrom) {
    Set<String> highRoutes = new HashSet<>();
    List<SequenceRange> high = new ArrayList<>();
    long firstLower = PriorityMix.NOWHERE;
    Priority lower = Priority.LOW;
    for (Extent extent : extents) {
      String route = extent.recipients().route();
      Priority priority = priorities.of(extent.table(), route);
      long from = Math.max(extent.first(), progress.ahead().getOrDefault(route, 0L) + 1);
      long first =
          progress.settled().nextMissing(Math.max(from, priority == Priority.HIGH ? highFrom : 1));
      // The index may be a commit ahead of the progress.
      long last = Math.min(extent.last(), progress.lastSequence());
      if (first > last || !extent.recipients().includes(slot)) {
        continue;
      }
      if (priority == Priority.HIGH) {
        highRoutes.add(route);
        high.add(new SequenceRange(first, last));
      } else {
        firstLower = Math.min(firstLower, first);
        lower = priority == Priority.NORMAL ? priority : lower;
      }
    }
    return new PriorityMix(
        highRoutes,
        SequenceSet.union(high),
        firstLower,
        firstLower == PriorityMix.NOWHERE ? Priority.NORMAL : lower);
  }
}
