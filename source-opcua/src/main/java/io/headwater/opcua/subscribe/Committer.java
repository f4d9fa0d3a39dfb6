package io.headwater.opcua.subscribe;

import io.headwater.core.auth.Principal;
import io.headwater.core.format.opcua.OpcUaFormat;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.source.plant.PlantSourceConfig;
import io.headwater.core.source.plant.SourceMonitor;
import io.headwater.opcua.config.OpcUaSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Commits a source's rows together with its state. */
final class Committer {
  private static final Protocol OPCUA = new Protocol("OPCUA", true, true);
  private static final List<Header> HEADERS =
      List.of(Header.of(Envelope.CONTENT_TYPE_HEADER, OpcUaFormat.MEDIA_TYPE));

  private final Ingest ingest;
  private final OpcUaSettings settings;
  private final SourceMonitor monitor;
  private final Sender sender;
  private final Principal principal;
  private final String topic;

  /** The verdicts of a commit that failed, and that may have reached the disk all the same. */
  private @Nullable List<Verdict> inDoubt;

  /**
   * The rows of one commit.
   *
   * @param repeats how many more were left out, since they are stored already
   */
  record Batch(List<byte[]> rows, int repeats) {}

  Committer(
      Ingest ingest, PlantSourceConfig source, OpcUaSettings settings, SourceMonitor monitor) {
    this.ingest = ingest;
    this.settings = settings;
    this.monitor = monitor;
    this.sender = new Sender(OPCUA, source.name(), source.name());
    this.principal = Principal.internal(source.name(), source.tables());
    this.topic = source.topic();
  }

  /** The state that is durable. */
  SourceState load() throws Refusal, InterruptedException {
    inDoubt = null;
    return new SourceState(settings, readStored());
  }

  /** Returns once all is durable. After a refusal, repeat the same call or {@link #load}. */
  void commit(Batch batch, SourceState state) throws Refusal, InterruptedException {
    List<Verdict> verdicts = inDoubt;
    if (verdicts == null || !state.isIn(readStored())) {
      inDoubt = null;
      verdicts = write(batch, state);
    }
    inDoubt = null;
    state.markSaved();
    verdicts.forEach(verdict -> monitor.count(verdict, 1));
  }

  private List<Verdict> write(Batch batch, SourceState state) throws Refusal, InterruptedException {
    Intake intake = ingest.begin(sender, principal);
    List<Verdict> verdicts = new ArrayList<>(batch.rows().size());
    for (byte[] row : batch.rows()) {
      // Each row is a message, so that one which is refused takes no other with it.
      Verdict verdict = intake.addOrKeep(new Message(topic, null, HEADERS, row));
      if (verdict instanceof Verdict.Refused refused && refused.why().kind().isRetriable()) {
        throw refused.why();
      }
      verdicts.add(verdict);
    }
    for (int i = 0; i < batch.repeats(); i++) {
      intake.addDuplicate(new Message(topic, null, HEADERS, new byte[0]));
    }
    state.addTo(intake);
    if (Thread.interrupted()) {
      // The source that replaces this one may have read the state already.
      throw new InterruptedException();
    }
    inDoubt = verdicts;
    await(intake.commit());
    return verdicts;
  }

  private Map<String, byte[]> readStored() throws Refusal, InterruptedException {
    String namespace = SourceState.namespaceOf(settings);
    await(ingest.commitProbe(sender, namespace));
    try {
      return ingest.state(namespace);
    } catch (IOException e) {
      throw Refusal.from(e);
    }
  }

  private static void await(CompletableFuture<Long> commit) throws Refusal, InterruptedException {
    try {
      commit.get();
    } catch (ExecutionException e) {
      throw Refusal.from(Objects.requireNonNullElse(e.getCause(), e));
    }
  }
}
