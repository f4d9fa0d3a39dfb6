package io.headwater.app.devices;

import io.headwater.core.status.DeviceCause;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The sentences of one device's diagnosis. Those about its trouble come first. */
final class Findings {
  private final Set<DeviceCause> causes = EnumSet.noneOf(DeviceCause.class);
  private final Set<String> trouble = new LinkedHashSet<>();
  private final Set<String> notes = new LinkedHashSet<>();

  void trouble(DeviceCause cause, String text) {
    causes.add(cause);
    trouble.add(text);
  }

  /** Adds something that is over, or is as configured. */
  void note(String text) {
    notes.add(text);
  }

  void add(boolean isTrouble, DeviceCause cause, String text) {
    if (isTrouble) {
      trouble(cause, text);
    } else {
      note(text);
    }
  }

  boolean isEmpty() {
    return trouble.isEmpty() && notes.isEmpty();
  }

  List<DeviceCause> causes() {
    return List.copyOf(causes);
  }

  String inWords() {
    return Stream.concat(trouble.stream(), notes.stream()).collect(Collectors.joining(" "));
  }
}
