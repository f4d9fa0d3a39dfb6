package io.headwater.local.limits;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.database.LocalDatabase.LocalLimits;
import io.headwater.core.destination.type.DestinationContext.QueueView;
import io.headwater.core.text.Sizes;
import io.headwater.local.sql.DatabaseFile;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskBudgetTest {
  @TempDir Path directory;

  @Test
  void rowGroupsAreMergedOnlyWhileAMergeFitsInMemory() {
    // The queue's bytes count as room, so the result does not depend on this machine's disk.
    QueueView roomy = new QueueView(0, () -> 1L << 40, null);
    DiskBudget budget = new DiskBudget(DatabaseFile.writable(directory), roomy, LocalLimits.NONE);

    budget.setUsedBytes(10L * Sizes.MB);
    assertThat(budget.merges(900)).as("wide rows in a small file").isPositive();

    budget.setUsedBytes(400L * Sizes.MB);
    assertThat(budget.merges(900)).as("wide rows in a large file").isZero();
    assertThat(budget.merges(400)).as("ordinary rows in a large file").isEqualTo(1);
  }
}
