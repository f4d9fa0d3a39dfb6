package io.headwater.app.access;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns of a CSV file of clients, with the headings that each may have. */
enum SheetColumn {
  NAME("name", "client", "clientname"),
  TABLES("tables", "table"),
  TOPICS("topics", "topic"),
  SUBSCRIBE("subscribe", "subscriptions", "subscription"),
  SECRET("secret", "password", "clientsecret");

  private static final int SHORTEST_FOR_TWO_SLIPS = 6;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> headings;

  SheetColumn(String... headings) {
    this.headings = List.of(headings);
  }

  String label() {
    return headings.get(0);
  }

  /** The column that has this heading, whatever its letter case and punctuation; or null. */
  static @Nullable SheetColumn headed(String cell) {
    String plain = plain(cell);
    return Stream.of(values()).filter(one -> one.headings.contains(plain)).findAny().orElse(null);
  }

  /** The column that an unknown heading may have been meant for. A wrong name shows by itself. */
  static @Nullable SheetColumn resembling(String cell) {
    String plain = plain(cell);
    List<String> words = List.of(cell.toLowerCase(Locale.ROOT).split("[^a-z]+"));
    return Stream.of(TABLES, TOPICS, SUBSCRIBE, SECRET)
        .filter(
            one -> one.headings.stream().anyMatch(own -> words.contains(own) || isSlip(plain, own)))
        .findFirst()
        .orElse(
            words.contains("pass") || words.contains("pwd") || plain.equals("pw") ? SECRET : null);
  }

  private static String plain(String cell) {
    return cell.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", "");
  }

  private static boolean isSlip(String typed, String heading) {
    int most = heading.length() < SHORTEST_FOR_TWO_SLIPS ? 1 : 2;
    return Math.abs(typed.length() - heading.length()) <= most
        && typed.startsWith(heading.substring(0, 1))
        && editDistance(typed, heading) <= most;
  }

  private static int editDistance(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= to.length(); j++) {
        int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
