package io.headwater.zerobus.metered;

import static io.headwater.zerobus.ZerobusFixture.TABLE;
import static io.headwater.zerobus.ZerobusFixture.failure;
import static io.headwater.zerobus.ZerobusFixture.result;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.headwater.zerobus.standin.ZerobusStandIn.StoredRow;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WideTableTest {
  @Test
  void staysOnArrowAndPaysOnlyForTheColumnsThatItsRowsFill() {
    String columns = IntStream.range(0, 200).mapToObj(i -> "c" + i + " INT").collect(joining(", "));
    List<String> sent = List.of("{\"c150\":1}", "{\"c7\":2}");
    try (ZerobusStandIn standIn = ZerobusStandIn.start().table(TABLE.name(), columns);
        MeteredFixture rig = new MeteredFixture(standIn.settings())) {
      TableStream stream = rig.open();
      for (String json : sent) {
        List<Row> rows = List.of(new Row(json.getBytes(UTF_8), Set.of()));
        assertThat(failure(stream.send(rows)).isRoutine()).isTrue();
        stream = rig.open();
        long before = rig.bytes.get();
        result(stream.send(rows));
        assertThat(rig.bytes.get() - before).isLessThan(2000);
      }
      assertThat(standIn.rows(TABLE.name()))
          .allMatch(StoredRow::isArrow)
          .map(StoredRow::json)
          .isEqualTo(sent);
      assertThat(standIn.counts().endpointConnections()).isEqualTo(1);
    }
  }
}
