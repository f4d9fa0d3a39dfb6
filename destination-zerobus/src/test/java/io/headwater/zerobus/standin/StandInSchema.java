package io.headwater.zerobus.standin;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.text.Text;
import io.headwater.zerobus.standin.StandInType.Field;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A table's columns, and the judgement of a row against them. */
public record StandInSchema(StandInType.Struct row, @Nullable String rescueColumn) {
  static final JsonFactory JSON = new JsonFactory();

  public static StandInSchema parse(String columns) {
    return new Ddl(columns).schema();
  }

  /** Why Zerobus would refuse the row, or null. */
  public @Nullable String fault(String json) {
    try (JsonParser parser = JSON.createParser(json)) {
      parser.nextToken();
      if (rescueColumn == null) {
        row.check(parser);
      } else {
        row.checkFields(parser, this::checkOrRescue);
      }
      if (parser.nextToken() != null) {
        throw new JsonParseException(parser, "trailing characters");
      }
      return null;
    } catch (JsonProcessingException e) {
      JsonLocation at = Objects.requireNonNullElse(e.getLocation(), JsonLocation.NA);
      return Text.shorten(e.getOriginalMessage(), 300)
          + " at line "
          + at.getLineNr()
          + " column "
          + at.getColumnNr();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void checkOrRescue(JsonParser parser, String name, @Nullable Field column)
      throws IOException {
    if (name.equals(rescueColumn) && parser.currentToken() != JsonToken.VALUE_NULL) {
      throw new StandInType.Mismatch(parser, "the rescue column \"" + name + "\" must not be set");
    }
    if (column != null && !column.nullable()) {
      column.check(parser);
    } else {
      parser.skipChildren();
    }
  }
}
