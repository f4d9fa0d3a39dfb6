package io.headwater.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.format.registry.Formats;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.testing.RouteFixture;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A format that the gateway lacks needs only its own class, and a place in the list. */
class PluggedFormatTest {
  private static final Formats FORMATS =
      new Formats(
          Stream.<PayloadFormat>concat(
                  Stream.of(WordsFormat.WORDS), Formats.BUILT_IN.all().stream())
              .toList());

  private RouteFixture fixture;

  private record WordsOptions(String separator) implements FormatOptions.OfFormat {
    @Override
    public List<String> values() {
      return List.of(separator);
    }
  }

  /** A row for each word, with the time of its receipt. */
  private enum WordsFormat implements PayloadFormat {
    WORDS;

    @Override
    public PayloadRecords decode(Payload payload) throws Refusal {
      String separator =
          payload.options().find(WordsOptions.class).map(WordsOptions::separator).orElse(" ");
      RecordBuffer records = new RecordBuffer(payload.limit());
      for (String word : new String(TextEncoding.toUtf8(payload), UTF_8).split(separator, -1)) {
        if (word.isEmpty()) {
          throw Refusal.undecodable("a word is empty");
        }
        JsonSlice at = JsonSlice.ofLong(payload.envelope().receipt().wallMicros());
        records.add(new JsonObjectWriter().addText("word", word).add("at", at).finish());
      }
      return records;
    }

    @Override
    public List<String> mediaTypes() {
      return List.of("text/x-words");
    }

    @Override
    public List<String> routeKeys() {
      return List.of("separator");
    }

    @Override
    public FormatOptions.OfFormat readOptions(Section route) throws ConfigException {
      return new WordsOptions(route.require("separator", Pattern::quote));
    }

    @Override
    public Set<String> timestampFields() {
      return Set.of("at");
    }
  }

  @BeforeEach
  void open(@TempDir Path directory) throws Exception {
    fixture = new RouteFixture(directory, FORMATS);
  }

  @Test
  void aPluggedFormatsRecordsAreFilteredAndShapedAsAnyOthers() throws Exception {
    fixture.route("format: words, separator: x, filter: {word: [a, c]}, rename: {at: seen}");

    fixture.send("in", "axbxc");

    QueuedRecord first = fixture.records().get(0);
    String seen = "'seen':" + first.envelope().receipt().wallMicros();
    assertThat(fixture.rows())
        .containsExactly("{'word':'a'," + seen + "}", "{'word':'c'," + seen + "}");
    assertThat(fixture.shaper.shape(first).row().timestampFields()).containsExactly("seen");
  }

  @Test
  void aPluggedFormatsRefusalIsADeadLetterThatItsOwnKeyMends() throws Exception {
    fixture.route("format: words, drop: [at]");
    assertThat(RouteFixture.reason(fixture.send("in", "a  b"))).isEqualTo("a word is empty");

    fixture.route("format: words, drop: [at], separator: x");
    fixture.replay(fixture.store.deadLetters().get(0));

    assertThat(fixture.rows()).containsExactly("{'word':'a  b'}");
  }

  @Test
  void theConfigsMessagesKnowAPluggedFormatsNameAndKey() {
    assertThatThrownBy(() -> fixture.route("format: word"))
        .hasMessageContaining("write one of words, json, raw");
    assertThatThrownBy(() -> fixture.route("format: csv, separator: x"))
        .hasMessageContaining("separator is for WORDS: remove it, or write format: words");
    assertThatThrownBy(() -> fixture.route("seperator: x")).hasMessageContaining(" separator, ");
  }

  @Test
  void aPluggedFormatIsFoundByContentTypeAndByStoredName() {
    assertThat(FORMATS.declaredBy(new ContentType("Text/X-Words; charset=utf-8")))
        .isEqualTo(WordsFormat.WORDS);
    assertThat(FORMATS.named("WORDS")).isEqualTo(WordsFormat.WORDS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSON", "RAW", "CSV", "CBOR", "SENML", "SPARKPLUG", "FORM"})
  void theNamesInAStoreMeanTheSameInAnotherList(String stored) {
    assertThat(FORMATS.named(stored).name()).isEqualTo(stored);
    assertThat(FORMATS.named(stored)).isEqualTo(Formats.BUILT_IN.named(stored));
  }
}
