package io.headwater.system.routes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Packs are JSON, or CBOR in hex. */
class SenmlTest {
  @AutoClose private static Site site;

  @BeforeAll
  static void open(@TempDir Path directory) throws Exception {
    site = new Site(directory);
    site.route("format: senml, drop: [time]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          [{'bver':10,'n':'a','v':1},{'bver':10,'n':'b','v':2}] | {'name':'a','value':1} {'name':'b','value':2}
          [{'bver':5,'n':'a','v':1},{'n':'b','v':2}]  | {'name':'a','value':1} {'name':'b','value':2}
          [{'n':'a','vd':'-_8'}]                      | {'name':'a','data_value':'+/8='}
          [{'n':'a','vd':'+/8='}]                     | {'name':'a','data_value':'+/8='}
          81a20061610842fbff                          | {'name':'a','data_value':'+/8='}
          81a200616102c48221196ab3                    | {'name':'a','value':273.15}
          81a300616102c48221196ab324c4822020          | {'name':'a','value':273.05}
          [{'bv':5,'n':'a'},{'n':'b','vs':'x'}]       | {'name':'a','value':5} {'name':'b','string_value':'x'}
          [{'bs':100,'n':'a','s':0.5}]                | {'name':'a','sum':100.5}
          [{'bv':5,'n':'a','v':null}]                 | {'name':'a','value':null}
          [{'bv':5,'n':'a','vlo':'3:0'}]              | {'name':'a','vlo':'3:0'}
          [{'bn':'x:','bv':5,'n':'a','v':1}] [{'n':'b','v':1}] | {'name':'x:a','value':6} {'name':'b','value':1}
          """)
  void resolves(String pack, String rows) throws Exception {
    int before = site.records().size();
    site.send("in", bytes(pack));
    List<String> all = site.rows();
    assertThat(all.subList(before, all.size())).containsExactly(rows.split(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          [{'bver':99,'n':'a','v':1}]                  | bver is '99'
          [{'bver':11},{'n':'a','v':1}]                | bver is '11'
          [{'bver':1.5,'n':'a','v':1}]                 | bver is '1.5'
          81a32018630061610201                         | bver is '99'
          [{'n':'a','v':1},{'bver':5,'n':'a','v':1}]   | its bver differs
          [{'bx_':1},{'n':'a','v':1}]                  | 'bx_' must be understood
          [{'n':'a','t':1772608509000,'v':1}]          | is not in seconds
          [{'bt':1.772608509e12},{'n':'a','v':1}]      | is not in seconds
          [{'bt':1772608509,'n':'a','t':1772608510,'v':1}] | both count from 1970
          [{'n':'a','vd':'not base64'}]                | vd must be base64url
          [{'n':'a','u':'m'}]                          | it has no value
          [{'n':'a','v':1,'vs':'one'}]                 | more than one of
          [{'bn':'a','bt':1772608509}]                 | no measurement
          """)
  void refuses(String pack, String reason) {
    assertThat(Site.reason(site.send("in", bytes(pack)))).contains(reason);
  }

  private static byte[] bytes(String pack) {
    return pack.startsWith("[") ? Site.json(pack).getBytes(UTF_8) : HexFormat.of().parseHex(pack);
  }
}
