package io.headwater.core.forward.badrows;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * The {@link RowFeatures} of a table's accepted and rejected rows. The profile only guides the
 * search, and never makes a dead letter. The event loop writes it, and the worker reads it.
 */
final class RowProfile {
  private static final int ACCEPTED_BITS_LOG = 16;

  /** Past this many accepted features, all are forgotten, since their hashes would collide. */
  private static final int MAX_ACCEPTED = 1 << (ACCEPTED_BITS_LOG - 2);

  /** The most entries in {@link #marks} or {@link #slotScores}. The oldest is forgotten first. */
  private static final int MAX_MARKED = 256;

  private static final int MARKS_OF_A_SUSPECT = 2;
  private static final int MAX_SLOT_SCORE = 4;

  private final BitSet accepted = new BitSet();

  /** The count of marks on each feature of rejected rows, until an accepted row has it too. */
  private final Map<Long, Integer> marks = new LinkedHashMap<>();

  /** For each slot, how much more often a new feature in it was rejected than accepted. */
  private final Map<Integer, Integer> slotScores = new LinkedHashMap<>();

  /** The keys of one accepted row, which include all that the table requires. */
  private long[] usualKeys = {};

  synchronized long[] usualKeys() {
    return usualKeys;
  }

  synchronized boolean isSuspect(long[] row) {
    for (long feature : row) {
      if (isMarked(feature)
          || (isNew(feature) && slotScores.containsKey(RowFeatures.slotOf(feature)))) {
        return true;
      }
    }
    return false;
  }

  /** A row's features that are new or marked, so that its acceptance would change the profile. */
  synchronized long[] informativeFeatures(long[] row) {
    return Arrays.stream(row).filter(each -> isNew(each) || marks.containsKey(each)).toArray();
  }

  /** Whether no accepted row has had the feature. */
  synchronized boolean isNew(long feature) {
    return !RowFeatures.isValue(feature) && !accepted.get(bitOf(feature));
  }

  /** Learns from the informative features of accepted rows, and from one such row's keys. */
  synchronized void accepted(Collection<Long> informative, long[] keys) {
    if (accepted.cardinality() > MAX_ACCEPTED) {
      accepted.clear();
    }
    usualKeys = usualKeys.length == 0 ? keys : usualKeys;
    for (long feature : informative) {
      marks.remove(feature);
      if (isNew(feature)) {
        accepted.set(bitOf(feature));
        slotScores.computeIfPresent(
            RowFeatures.slotOf(feature), (slot, score) -> score == 1 ? null : score - 1);
      }
    }
  }

  /**
   * Learns from a bad row. Its features that no accepted row has had become suspect at once. If it
   * has no such feature, each of its features becomes suspect only when two bad rows have had it.
   */
  synchronized void rejected(long[] row) {
    if (Arrays.stream(row).anyMatch(this::isMarked)) {
      return;
    }
    Set<Integer> slots = new HashSet<>();
    for (long feature : row) {
      if (isNew(feature)) {
        put(marks, feature, MARKS_OF_A_SUSPECT);
        slots.add(RowFeatures.slotOf(feature));
      }
    }
    for (int slot : slots) {
      put(slotScores, slot, Math.min(MAX_SLOT_SCORE, slotScores.getOrDefault(slot, 0) + 1));
    }
    if (slots.isEmpty()) {
      Arrays.stream(row).forEach(each -> put(marks, each, marks.getOrDefault(each, 0) + 1));
    }
  }

  private boolean isMarked(long feature) {
    return marks.getOrDefault(feature, 0) >= MARKS_OF_A_SUSPECT;
  }

  private static <K> void put(Map<K, Integer> map, K key, int value) {
    map.remove(key);
    map.put(key, value);
    if (map.size() > MAX_MARKED) {
      map.remove(map.keySet().iterator().next());
    }
  }

  private static int bitOf(long feature) {
    long mixed = (feature ^ (feature >>> 29)) * 0x9E3779B97F4A7C15L;
    return (int) (mixed >>> (Long.SIZE - ACCEPTED_BITS_LOG));
  }
}
