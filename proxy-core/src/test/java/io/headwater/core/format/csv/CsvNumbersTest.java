package io.headwater.core.format.csv;

import static io.headwater.core.format.csv.Decoding.reason;
import static io.headwater.core.format.csv.Decoding.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.format.AlternateReadings;
import io.headwater.core.format.FormatOptions;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The likelier reading of each cell, and the other. */
class CsvNumbersTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      value = {
        "`t\te\n1\t987,5\n2\t1.234` => {'t':1,'e':987.5}{'t':2,'e':1234}",
        "`t,e\n1,1.234\n2,'987,5'` => {'t':1,'e':1234}{'t':2,'e':987.5}",
        "`a;b\n21,5;1.234` => {'a':21.5,'b':1234}",
        "`a;b\n21.5;1.234` => {'a':21.5,'b':1.234}",
        "`a;b\n0,123;1,234` => {'a':0.123,'b':1.234}",
        "`a,b\n21.5,'1,234'` => {'a':21.5,'b':1234}",
        "`a,b\n1,1.234` => {'a':1,'b':1.234}",
        "`a,b,c,d\n'1,234.5',+21.5,.5,-.5e3` => {'a':1234.5,'b':21.5,'c':0.5,'d':-0.5e3}",
        "`a;b;c;d\n"
            + "1.234,5;1 234,5;1\u2019234;1,5E-3` => {'a':1234.5,'b':1234.5,'c':1234,'d':1.5E-3}",
        "`a,b,c,d\nTRUE,False,-INF,+021.5` => {'a':true,'b':false,'c':null,'d':21.5}",
        "`a,b\n+4915112345678,192.168.100.200` => {'a':'+4915112345678','b':'192.168.100.200'}",
        "`id,x\n1,'1.10'` => {'id':1,'x':'1.10'}",
        "`id,x\n'a','1.10'` => {'id':'a','x':'1.10'}",
        "`'id','fw','t'\n'a','1.10','21.50'` => {'id':'a','fw':'1.10','t':21.50}",
        "`x\n1.10\n1.9\n2.0.1` => {'x':'1.10'}{'x':'1.9'}{'x':'2.0.1'}",
        "`fwRev,Firmware no,software\n"
            + "1.10,1.10,1.10` => {'fwRev':'1.10','Firmware no':'1.10','software':'1.10'}",
        "`kwh_rev,conversion,inversion_m\n"
            + "1.5,2.5,3.5` => {'kwh_rev':1.5,'conversion':2.5,'inversion_m':3.5}",
        "`id,n\n"
            + "12E3,12E3\n"
            + "AB12,1\n"
            + "1234,2` => {'id':'12E3','n':12E3}{'id':'AB12','n':1}{'id':'1234','n':2}",
        "`zip\n12345\n01234` => {'zip':'12345'}{'zip':'01234'}",
        "`n,x\n1,'1,2'\n2,INF\n3,hello` => {'n':1,'x':'1,2'}{'n':2,'x':'INF'}{'n':3,'x':'hello'}",
        "`n,x\n1,'1,2'\n2,INF\n3,'null'` => {'n':1,'x':'1,2'}{'n':2,'x':'INF'}{'n':3,'x':'null'}",
        "`t\n9.5\n21.5\nopen` => {'t':9.5}{'t':21.5}{'t':'open'}",
        "`x,t,e\n'1,2',21.5,1.234` => {'x':'1,2','t':21.5,'e':1.234}",
        "`x;t\n1.10;21,5` => {'x':'1.10','t':21.5}",
        "`n;x\n1;1,234\n2;hello` => {'n':1,'x':'1,234'}{'n':2,'x':'hello'}",
        "`n,x\n1,' a '` => {'n':1,'x':' a '}"
      })
  void readsEachColumnOneWay(String csv, String rows) throws Refusal {
    assertThat(rows(csv)).isEqualTo(rows);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a;b\n1;1.234",
        "a\tb\n1\t1,234",
        "x,t\n'1,2',1.234",
        "a;b;c\n1.5;2,5;1.234",
        "a,b\n1.234,'1,234'"
      })
  void refusesANumberThatTheFileDoesNotSettle(String csv) {
    assertThat(reason(csv, "", FormatOptions.NONE)).contains("set decimal_mark");
  }

  @Test
  void everyCellKeepsItsSpellingAndItsNumberWhateverItsNeighbours() throws Refusal {
    List<String> cells =
        List.of("1,2", "INF", "null", "1.10", "007", "+21.5", "1,234.5", "TRUE", ".5", "7", "a b");
    List<String> typed =
        List.of("1.2", "null", "null", "1.10", "7", "21.5", "1234.5", "true", "0.5", "7", "a b");
    List<String> lineEnds = List.of("\n", "\r", "\r\n", "\r\r\n", "\n\r", "\n \n");
    Random random = new Random(13);
    for (int round = 0; round < 500; round++) {
      String separator = List.of(",", ";", "\t").get(round % 3);
      StringBuilder csv = new StringBuilder(String.join(separator, "n", "a", "b"));
      List<Integer> picks = new ArrayList<>();
      for (int row = random.nextInt(4); row >= 0; row--) {
        csv.append(lineEnds.get(random.nextInt(lineEnds.size()))).append(row);
        for (int column = 0; column < 2; column++) {
          picks.add(random.nextInt(cells.size()));
          String cell = cells.get(picks.get(picks.size() - 1));
          csv.append(separator)
              .append(cell.contains(separator) || random.nextBoolean() ? "'" + cell + "'" : cell);
        }
      }
      List<byte[]> records = Decoding.records(csv.toString(), "", FormatOptions.NONE);
      assertThat(records).as("%s", csv).hasSize(picks.size() / 2);
      for (int i = 0; i < picks.size(); i++) {
        JsonSlice record = JsonSlice.of(records.get(i / 2));
        String key = i % 2 == 0 ? "a" : "b";
        List<String> readings = new ArrayList<>(List.of(record.find(key).text()));
        JsonSlice other = AlternateReadings.find(record, key);
        readings.add(other == null ? readings.get(0) : other.text());
        assertThat(readings)
            .as("%s", csv)
            .containsExactlyInAnyOrder(cells.get(picks.get(i)), typed.get(picks.get(i)));
      }
    }
  }
}
