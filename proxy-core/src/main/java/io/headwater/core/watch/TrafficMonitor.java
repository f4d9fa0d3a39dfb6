package io.headwater.core.watch;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.fit.EventTime;
import io.headwater.core.fit.ShapedRecord;
import io.headwater.core.forward.batch.ForwardObserver;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Origin;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.Sender;
import io.headwater.core.queue.Change;
import io.headwater.core.route.Router;
import io.headwater.core.watch.UnroutedSamples.Outcome;
import io.headwater.core.watch.UnroutedSamples.Sample;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;

/** Counts records in and out, and shows them to the taps and the list of devices. Thread-safe. */
public final class TrafficMonitor implements ForwardObserver {
  private final DeviceRegistry devices;
  private final List<TrafficTap> taps = new CopyOnWriteArrayList<>();
  private final UnroutedSamples unrouted = new UnroutedSamples();
  private final LongAdder recordsIn = new LongAdder();
  private final LongAdder bytesIn = new LongAdder();
  private final LongAdder bytesOut = new LongAdder();

  public TrafficMonitor(DeviceRegistry devices) {
    this.devices = devices;
  }

  /** Takes note of an intake's changes, on the writer's thread. */
  public void stored(List<Change> changes) {
    for (Change change : changes) {
      if (change instanceof Change.Enqueue enqueue) {
        recordsIn.add(enqueue.group().count());
        bytesIn.add(enqueue.group().payloads().length);
        sampleIfUnrouted(enqueue.group());
        offer(change);
      } else if (change instanceof Change.AddDeadLetter keep) {
        recordsIn.increment();
        bytesIn.add(keep.letter().payload().length);
        offer(change);
      }
    }
  }

  /** Takes note of a message that was refused or left out. */
  public void unstored(UnstoredMessage message) {
    if (message instanceof UnstoredMessage.Refused refused && refused.hasNoTable()) {
      unrouted.add(new Sample(message.envelope(), message.payload(), Outcome.REFUSED));
    }
    if (!taps.isEmpty()) {
      taps.forEach(tap -> tap.offer(message));
    }
  }

  /** The messages since the start that had no route, but for those kept as dead letters. */
  public UnroutedSamples unrouted() {
    return unrouted;
  }

  private void sampleIfUnrouted(RecordGroup group) {
    if (Router.wentToUnroutedTable(group.envelope().routing())) {
      byte[] first = new ByteReader(group.payloads()).sized();
      unrouted.add(new Sample(group.envelope(), first, Outcome.UNROUTED_TABLE));
    }
  }

  @Override
  public void drafted(ShapedRecord draft) {
    if (draft.rules().time().field() != null) {
      Envelope envelope = draft.record().envelope();
      if (devices.claimSkewSample(envelope.sender(), envelope.receipt())) {
        devices.skewed(envelope.sender(), EventTime.skew(draft));
      }
    }
  }

  @Override
  public void droppedFields(Origin origin, long fields) {
    devices.droppedFields(origin, fields);
  }

  @Override
  public void settled(Set<Sender> delivered, long rowBytes, List<DeadLetter> letters) {
    bytesOut.add(rowBytes);
    devices.settled(delivered, letters);
    letters.forEach(letter -> offer(new Change.AddDeadLetter(letter)));
  }

  public void attach(TrafficTap tap) {
    taps.add(tap);
  }

  public void detach(TrafficTap tap) {
    taps.remove(tap);
  }

  /** The records and dead letters stored since the start. */
  public long recordsIn() {
    return recordsIn.sum();
  }

  /** The size of the stored records and dead letters as decoded, before compression. */
  public long bytesIn() {
    return bytesIn.sum();
  }

  /** The size, as JSON, of the rows that destinations have answered for since the start. */
  public long bytesOut() {
    return bytesOut.sum();
  }

  private void offer(Change change) {
    if (!taps.isEmpty()) {
      taps.forEach(tap -> tap.offer(change));
    }
  }
}
