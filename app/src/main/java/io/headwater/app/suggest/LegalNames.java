package io.headwater.app.suggest;

import io.headwater.core.ddl.NewTable;
import io.headwater.core.model.SystemColumn;
import java.text.Normalizer;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Makes names that every destination takes for a table or a column. */
final class LegalNames {
  private static final int MAX_CHARS = 120;
  private static final Pattern LEGAL = Pattern.compile("[a-z][a-z0-9_]{0," + (MAX_CHARS - 1) + "}");

  private LegalNames() {}

  /** A legal name like the wanted one that is not yet taken. It is added to those taken. */
  static String claim(String wanted, String fallback, Set<String> taken) {
    String plain =
        Normalizer.normalize(wanted, Normalizer.Form.NFKD)
            .replaceAll("\\p{M}", "")
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^a-z0-9]+", "_")
            .replaceAll("^_|_$", "");
    String base =
        plain.isEmpty()
            ? fallback
            : Character.isDigit(plain.charAt(0)) ? fallback + "_" + plain : plain;
    base = base.substring(0, Math.min(base.length(), MAX_CHARS));
    String name = base;
    for (int repeat = 2; !taken.add(name); repeat++) {
      name = base + "_" + repeat;
    }
    return name;
  }

  /** The {@code rename} under which flattened records give legal columns, no two alike. */
  static Map<String, String> renames(List<byte[]> records, List<String> claimed) {
    Map<String, Set<String>> pathsByName = new LinkedHashMap<>();
    Set<String> clashing = new HashSet<>();
    for (byte[] record : records) {
      Set<String> inRecord = new HashSet<>();
      for (SampleField field : SampleField.leaves(record)) {
        String name = field.flatName();
        if (pathsByName.size() < TableProfile.MAX_COLUMNS || pathsByName.containsKey(name)) {
          pathsByName.computeIfAbsent(name, first -> new LinkedHashSet<>()).add(field.path());
          if (!inRecord.add(name)) {
            clashing.add(name);
          }
        }
      }
    }
    Set<String> taken = new HashSet<>(pathsByName.keySet());
    taken.addAll(claimed);
    Map<String, String> renames = new LinkedHashMap<>();
    pathsByName.forEach(
        (name, paths) -> {
          boolean reserved =
              claimed.contains(name)
                  || name.equals(NewTable.RESCUE_COLUMN)
                  || SystemColumn.named(name) != null;
          String wanted = reserved ? "sent_" + name : name;
          if (clashing.contains(name)
              || paths.stream().map(path -> path.toLowerCase(Locale.ROOT)).distinct().count() > 1) {
            taken.remove(wanted);
            paths.forEach(path -> renames.put(path, claim(wanted, "field", taken)));
          } else if (reserved || !LEGAL.matcher(name).matches()) {
            renames.put(name, claim(wanted, "field", taken));
          }
        });
    return renames;
  }
}
