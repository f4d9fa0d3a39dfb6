package io.headwater.storage.commit;

import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.DerivedCursors;
import io.headwater.core.queue.TableProgress;
import io.headwater.storage.format.Extent;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.ledger.DestinationRef;
import io.headwater.storage.ledger.DestinationSlots;
import io.headwater.storage.ledger.Ledger;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Gives derived tables their slots, and takes them away, while the store runs. */
public record StoredDerivedCursors(Store store) implements DerivedCursors {
  @Override
  public Map<TableName, TableName> sources() {
    DestinationSlots slots = store.slots();
    Map<TableName, TableName> sources = new LinkedHashMap<>();
    for (int slot : slots.derived()) {
      DestinationRef ref = slots.refOf(slot);
      sources.put(new TableName(ref.name()), Objects.requireNonNull(ref.source()));
    }
    return sources;
  }

  @Override
  public void add(TableName table, TableName source) throws IOException {
    store.changeSlots(slots -> slots.with(DestinationRef.derived(table, source)));
  }

  @Override
  public boolean remove(TableName table) throws IOException {
    store.changeSlots(
        slots -> {
          int slot = slots.slotOf(table.name());
          return holdsAlone(slot, slots.refOf(slot)) ? slots : slots.without(slot);
        });
    return !sources().containsKey(table);
  }

  private boolean holdsAlone(int slot, DestinationRef ref) {
    TableName source = Objects.requireNonNull(ref.source());
    Ledger ledger = store.ledgers().get(source);
    TableProgress progress = ledger.progress(slot);
    if (progress.counts().deadLetters() > 0) {
      return true;
    }
    List<Extent> extents = store.extentsOf(source);
    return progress.counts().queued() > 0
        && (extents == null
            || extents.stream()
                .anyMatch(extent -> extent.last() >= progress.cursor() && isOwn(extent, slot)));
  }

  private static boolean isOwn(Extent extent, int slot) {
    List<String> keys = extent.recipients().destinations();
    return keys.contains(Routing.NO_DESTINATION) || keys.contains(StoreKeys.destination(slot));
  }
}
