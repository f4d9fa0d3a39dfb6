package io.headwater.app.fleet;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.egress.Egress;
import io.headwater.core.model.FatalErrors;
import io.headwater.core.status.FleetConfigStatus;
import io.headwater.core.text.Text;
import io.headwater.core.uplink.UplinkMeter;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Keeps a gateway on the published fleet file. Thread-safe; its own thread does all the work. */
public final class FleetPuller implements AutoCloseable {
  /** The gateway that a file is applied to. */
  public interface Target {
    @Nullable FleetFile fileInForce();

    /**
     * Applies all of a file, or throws why it applies none. Blocks.
     *
     * @param onceChecked runs when nothing can fail any more, before anything changes
     */
    void apply(FleetFile file, Runnable onceChecked) throws IOException;
  }

  private final FleetSettings settings;
  private final Target target;
  private final StoredFleetFile storedApplied;
  private final StoredFleetFile storedPublished;
  private final FleetDownloader downloader;
  private final PullSchedule schedule;
  private final FleetState state;
  private final AtomicLong uplinkBytes = new AtomicLong();
  private final AtomicReference<@Nullable CompletableFuture<Void>> asked = new AtomicReference<>();
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1,
          new DefaultThreadFactory("fleet-config", true),
          new ThreadPoolExecutor.DiscardPolicy());

  private volatile @Nullable FleetFile published;
  private @Nullable Future<?> nextPull;
  private @Nullable String diskFault;
  private boolean isClosed;

  /**
   * Starts nothing.
   *
   * @param faultAtStart why the stored file is not in force, if there is one and it is not
   */
  public FleetPuller(
      FleetSettings settings,
      Path dataDir,
      Map<String, String> environment,
      UplinkMeter meter,
      Target target,
      @Nullable String faultAtStart) {
    this.settings = settings;
    this.target = target;
    this.storedApplied = StoredFleetFile.applied(dataDir);
    this.storedPublished = StoredFleetFile.published(dataDir);
    UplinkMeter both =
        bytes -> {
          uplinkBytes.addAndGet(bytes);
          meter.add(bytes);
        };
    this.downloader =
        new FleetDownloader(settings, new Egress(environment, both), System::nanoTime);
    this.schedule = new PullSchedule(settings.every(), new Random());
    this.state = new FleetState(settings.file().name(), faultAtStart);
    this.diskFault = faultAtStart;
    thread.setRemoveOnCancelPolicy(true);
    thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  }

  /** Returns at once. */
  public void start() {
    thread.execute(guarded(this::resume));
  }

  public FleetSettings settings() {
    return settings;
  }

  /** The file that was last downloaded, which may have been refused. */
  public @Nullable FleetFile published() {
    return published;
  }

  public FleetConfigStatus status() {
    FleetFile inForce = target.fileInForce();
    return state.status(inForce == null ? null : inForce.id(), uplinkBytes.get());
  }

  /** Pulls as soon as any pull that is under way has ended. The future then completes. */
  public CompletableFuture<Void> pullNow() {
    CompletableFuture<Void> done = new CompletableFuture<>();
    CompletableFuture<Void> waiting = asked.compareAndExchange(null, done);
    if (waiting != null) {
      return waiting.copy();
    }
    thread.execute(
        guarded(
            () -> {
              asked.set(null);
              downloader.compareNext();
              pull();
              done.complete(null);
            }));
    return done.copy();
  }

  /** Waits for a file that is being applied, but not for the network. */
  @Override
  public synchronized void close() {
    isClosed = true;
    thread.shutdown();
  }

  /** Goes on from what was last downloaded, so that a restart costs no download. */
  private void resume() {
    FleetFile last = storedPublished.readIfWhole();
    last = last == null ? storedApplied.readIfWhole() : last;
    if (last != null && last.validators().areFrom(settings.file().url())) {
      published = last;
    }
    settle(false, null);
    pullAfter(schedule.atStart(target.fileInForce() != null));
  }

  private void pull() {
    long before = uplinkBytes.get();
    DeliveryFailure failure = null;
    try {
      published = downloader.download(published);
    } catch (DeliveryFailure e) {
      failure = e;
    } catch (RuntimeException e) {
      // Its message may quote the URL with its query.
      String what = "The answer could not be read: " + e.getClass().getName();
      failure = new PullFailures(settings.file()).of(Problem.OTHER, what);
    }
    settle(true, failure);
    long spent = uplinkBytes.get() - before;
    pullAfter(failure == null ? schedule.afterAnswer() : schedule.afterFailure(spent));
  }

  /** Applies and stores the published file. What refused it last time may have passed. */
  private synchronized void settle(boolean hasPulled, @Nullable DeliveryFailure failure) {
    if (isClosed) {
      return;
    }
    FleetFile file = published;
    String refusal = null;
    if (file != null) {
      FleetFile inForce = target.fileInForce();
      try {
        if (inForce == null || !inForce.sha256().equals(file.sha256())) {
          target.apply(file, () -> store(file, file));
        } else {
          store(file, file);
        }
      } catch (IOException e) {
        refusal = Text.printable("The file " + file.id() + " is refused: " + e.getMessage());
        store(file, inForce);
      }
    }
    String id = file == null ? null : file.id();
    state.update(
        new FleetState.Findings(
            hasPulled, id, failure, refusal, diskFault, downloader.downloadsEachTime()));
  }

  /** A full disk does not hold a file back, since it may be the one that revokes a client. */
  private void store(FleetFile downloaded, @Nullable FleetFile inForce) {
    try {
      // In this order, or a restart could take an older file for the newer.
      storedPublished.write(downloaded);
      if (inForce != null) {
        storedApplied.write(inForce);
      }
      diskFault = null;
    } catch (IOException e) {
      diskFault = "The fleet file cannot be stored: " + e;
    }
  }

  private void pullAfter(Duration wait) {
    if (nextPull != null) {
      nextPull.cancel(false);
    }
    nextPull = thread.schedule(guarded(this::pull), wait.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** The executor would hide a task's death, and the gateway would never pull again. */
  private static Runnable guarded(Runnable task) {
    return () -> {
      try {
        task.run();
      } catch (RuntimeException | Error e) {
        FatalErrors.report(e);
      }
    };
  }
}
