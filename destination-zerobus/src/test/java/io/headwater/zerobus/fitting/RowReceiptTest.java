package io.headwater.zerobus.fitting;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.clock.ClockHistory;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.fit.ShapedRecord;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.FitRules;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The local destination's retention goes by it. */
class RowReceiptTest {
  @Test
  void aRowCarriesItsRecordsReceiptHoweverItIsFitted() throws UnfitException {
    RowMaker maker =
        new RowMaker(
            Shaper.of(List.of()),
            ClockHistory.unsaved(MachineClock.system()),
            new GatewayIdentity("plant-7", UUID::randomUUID, Set.of()),
            /* timeColumn= */ null);
    ShapedRecord draft = Fitter.draft("{\"t\":1}", FitRules.PLAIN_ROUTE);
    for (TableSchema schema :
        List.of(
            TableSchema.growing(List.of()),
            TableSchema.growing(List.of("hw_id")),
            TableSchema.fixed(List.of(new Column("t", ColumnType.Scalar.BIGINT, true)), null))) {
      assertThat(maker.fit(draft, schema, Set.of(), false).row().receipt())
          .isEqualTo(draft.record().envelope().receipt());
    }
  }
}
