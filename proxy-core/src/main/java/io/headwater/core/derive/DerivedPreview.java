package io.headwater.core.derive;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.fit.RowMaker;
import io.headwater.core.fit.ShapedRecord;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import io.headwater.core.shape.UnfitException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a derived table would make of some records, if they were all that it had. Nothing is stored.
 *
 * @param rows as JSON
 * @param deadLetters the reason for each record that it cannot take
 */
public record DerivedPreview(List<String> rows, List<String> deadLetters) {

  public static DerivedPreview of(DerivedTable table, List<QueuedRecord> records, RowMaker maker) {
    DerivedPreview preview = new DerivedPreview(new ArrayList<>(), new ArrayList<>());
    List<QueuedRecord> passed = new ArrayList<>();
    Derivation.Output out =
        new Derivation.Output() {
          @Override
          public void addWindow(byte[] json, @Nullable Receipt onUnsetClock) {
            preview.rows.add(new String(json, UTF_8));
          }

          @Override
          public void addCopy(QueuedRecord record) {
            passed.add(record);
          }
        };
    SeriesState state = new SeriesState(table.table(), Map.of());
    Derivation derivation = Deriver.derivationOf(table, state, out, maker.clock().machine());
    for (QueuedRecord record : records) {
      try {
        ShapedRecord shaped = maker.shape(record);
        passed.clear();
        derivation.add(SourceRow.of(record, shaped, table, maker));
        passed.forEach(same -> preview.rows.add(new String(shaped.row().json(), UTF_8)));
      } catch (UnfitException unfit) {
        preview.deadLetters.add(unfit.reason());
      }
    }
    while (state.size() > 0) {
      derivation.evict();
    }
    return preview;
  }
}
