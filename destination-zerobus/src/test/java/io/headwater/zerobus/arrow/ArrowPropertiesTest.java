package io.headwater.zerobus.arrow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.destination.Row;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.UnfitException;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class ArrowPropertiesTest {
  private static final int TABLES = Integer.getInteger("arrow.tables", 150);

  private int carried;
  private int leftToJson;

  @Test
  void aRowThatFitsArrivesAsItsJsonWouldAndAnyOtherIsRefused() throws Exception {
    for (int seed = 0; seed < TABLES; seed++) {
      checkTable(seed);
    }
    assertThat(carried).isGreaterThan(10 * TABLES);
    assertThat(leftToJson).isGreaterThan(TABLES);
  }

  /** A double would land on the midpoint between two floats, and then round to the even one. */
  @Test
  void aFloatIsRoundedOnce() throws Exception {
    Random random = new Random(1);
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      float low = Math.scalb(1 + random.nextFloat(), random.nextInt(40) - 20);
      BigDecimal midpoint = new BigDecimal((low + (double) Math.nextUp(low)) / 2);
      BigDecimal nudge = BigDecimal.valueOf(random.nextInt(3) - 1, 30);
      rows.add(FittedRows.asItIs("{\"f\":" + midpoint.add(nudge) + "}"));
    }
    TableSchema table = TableSchema.fixed(List.of(new Column("f", Scalar.FLOAT, true)), null);
    assertSameEitherWay("floats", table, rows);
  }

  /** A table has a rescue column or hidden tags, and either makes fitting let misfits through. */
  private void checkTable(int seed) throws Exception {
    RandomTables random = new RandomTables(new Random(seed), 40);
    List<Column> own = random.columns(seed % 4);
    boolean hasRescue = seed % 3 == 0;
    List<Column> columns = new ArrayList<>(own);
    columns.add(new Column("rest", Scalar.VARIANT, true));
    columns.add(new Column("hw_received_at", Scalar.TIMESTAMP, false));
    TableSchema table = TableSchema.fixed(columns, hasRescue ? "rest" : null);
    String context = "seed " + seed + ": " + table;
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      String json = random.object(own);
      Row row = fitOrNull(table, json, !hasRescue);
      if (row != null && fitOrNull(table.withoutRescue(), json, false) != null) {
        rows.add(row);
      } else if (row != null) {
        assertThatThrownBy(
                () -> ArrowEncoder.of(table).encode(List.of(row)), "%s %s", context, json)
            .isInstanceOf(NotEncodableException.class);
        leftToJson++;
      }
    }
    assertSameEitherWay(context, table, rows);
    carried += rows.size();
  }

  static void assertSameEitherWay(String context, TableSchema table, List<Row> rows)
      throws IOException, NotEncodableException {
    ArrowEncoder encoder = ArrowEncoder.of(table);
    assertThat(StoredRows.fromArrow(table, encoder, encoder.encode(rows)))
        .as("%s", context)
        .isEqualTo(StoredRows.fromJson(table, rows));
  }

  private static @Nullable Row fitOrNull(TableSchema table, String json, boolean tolerant) {
    try {
      return FittedRows.fit(table, json, tolerant);
    } catch (UnfitException deadLetter) {
      return null;
    }
  }
}
