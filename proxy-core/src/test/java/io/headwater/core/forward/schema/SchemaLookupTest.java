package io.headwater.core.forward.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.destination.TableStream;
import io.headwater.core.forward.batch.KnownSchema;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.testing.FakeDestination;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.testing.TestQueue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SchemaLookupTest {
  private static final SchemaAnswer SHOWN = SchemaAnswer.of(TableSchema.growing(List.of("hw_id")));

  @AutoClose private final MemoryFixture store = new MemoryFixture();
  private final SimulatedClock clock = new SimulatedClock();
  private final List<CompletableFuture<SchemaAnswer>> reads = new ArrayList<>();
  private boolean mayRead = true;
  private SchemaLookup lookup;

  @BeforeEach
  void start() throws IOException {
    FakeDestination destination =
        new FakeDestination(false, true) {
          @Override
          public CompletableFuture<TableStream> open(TableName table) {
            return new CompletableFuture<>();
          }

          @Override
          public CompletableFuture<SchemaAnswer> schema(TableName table) {
            reads.add(new CompletableFuture<>());
            return reads.get(reads.size() - 1);
          }
        };
    SchemaCache schemas =
        new SchemaCache(
            TestQueue.DESTINATION, destination, ForwardSettings.DEFAULTS, store.queue());
    schemas.load(clock);
    lookup = new SchemaLookup(schemas, clock, () -> mayRead);
  }

  @Test
  void sendersShareOneReadForAMinute() {
    List<CompletableFuture<KnownSchema>> waiting = List.of(ask("t"), ask("t"));
    assertThat(waiting).noneMatch(CompletableFuture::isDone);
    reads.get(0).complete(SHOWN);
    clock.runDue();

    assertThat(List.of(waiting.get(0), waiting.get(1), ask("t")))
        .allMatch(answer -> SHOWN.schema().equals(answer.getNow(KnownSchema.NOTHING).schema()));
    assertThat(reads).hasSize(1);
  }

  @Test
  void aSlowReadGivesTheKeptSchema() {
    ask("t");
    reads.get(0).complete(SHOWN);
    clock.runDue();
    clock.advance(SchemaLookup.PERIOD);

    CompletableFuture<KnownSchema> answer = ask("t");
    assertThat(answer).isNotDone();
    clock.advance(SchemaLookup.MAX_WAIT);
    clock.runDue();
    assertThat(answer.getNow(KnownSchema.NOTHING).schema()).isEqualTo(SHOWN.schema());
  }

  @Test
  void readsAreRationedAndStopWhenTheLinkMayNotBeUsed() {
    for (int i = 0; i < SchemaLookup.READS_PER_PERIOD; i++) {
      ask("t" + i);
    }
    assertThat(ask("more")).isCompletedWithValue(KnownSchema.NOTHING);

    clock.advance(SchemaLookup.PERIOD);
    assertThat(ask("more")).isNotDone();
    mayRead = false;
    assertThat(ask("other")).isDone();
    assertThat(reads).hasSize(SchemaLookup.READS_PER_PERIOD + 1);
  }

  private CompletableFuture<KnownSchema> ask(String table) {
    CompletableFuture<KnownSchema> answer = new CompletableFuture<>();
    lookup.lookUp(new TableName("main.iot." + table), answer::complete);
    return answer;
  }
}
