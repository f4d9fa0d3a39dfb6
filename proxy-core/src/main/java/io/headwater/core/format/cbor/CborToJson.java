package io.headwater.core.format.cbor;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.fasterxml.jackson.dataformat.cbor.CBORFactory;
import com.fasterxml.jackson.dataformat.cbor.CBORParser;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Refusal;
import java.io.IOException;
import java.math.BigDecimal;

/** Writes CBOR as JSON. Byte strings become base64, and tags that make no number are left out. */
public final class CborToJson {
  private static final int ARRAY_TYPE = 4;
  private static final int MAP_TYPE = 5;
  private static final int TAG_TYPE = 6;

  /** Printing a longer number takes quadratic time, and the JSON reader would refuse it. */
  private static final int MAX_NUMBER_BITS = 3000;

  private static final JsonParsers CBOR =
      new JsonParsers(
          CBORFactory.builder()
              .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
              .enable(CBORParser.Feature.DECODE_USING_STANDARD_NEGATIVE_BIGINT_ENCODING)
              .enable(CBORParser.Feature.READ_SIMPLE_VALUE_AS_EMBEDDED_OBJECT)
              .build());
  private static final JsonFactory JSON = new JsonFactory().setRootValueSeparator("\n");

  private CborToJson() {}

  /** Whether the first byte is that of an array or a tag, with which no JSON begins. */
  public static boolean beginsWithArrayOrTag(byte[] payload) {
    return majorType(payload) == ARRAY_TYPE || majorType(payload) == TAG_TYPE;
  }

  public static boolean beginsWithArrayOrMap(byte[] payload) {
    return majorType(payload) == ARRAY_TYPE || majorType(payload) == MAP_TYPE;
  }

  public static byte[] convert(byte[] payload, DecodeLimit limit) throws Refusal {
    ByteArrayBuilder out = new ByteArrayBuilder();
    try (JsonParser cbor = CBOR.createParser(payload);
        JsonGenerator json = JSON.createGenerator(out)) {
      while (cbor.nextToken() != null) {
        if (cbor.currentToken() == JsonToken.VALUE_STRING
            || cbor.currentToken() == JsonToken.FIELD_NAME) {
          limit.requireText(0, cbor.getText());
        }
        copy(cbor, json);
        limit.requireTotal(out.size());
      }
      if (!cbor.getParsingContext().inRoot()) {
        throw Refusal.undecodable("the CBOR ends early");
      }
    } catch (JsonProcessingException e) {
      throw Refusal.undecodable("not CBOR", e.getOriginalMessage());
    } catch (IOException | RuntimeException e) {
      // The parser has unchecked exceptions for some malformed input.
      throw Refusal.undecodable("not CBOR", e.getMessage());
    }
    return out.toByteArray();
  }

  private static int majorType(byte[] payload) {
    return payload.length == 0 ? 0 : (payload[0] & 0xFF) >> 5;
  }

  private static void copy(JsonParser cbor, JsonGenerator json) throws IOException, Refusal {
    if (cbor.currentToken().isNumeric()) {
      json.writeNumber(number(cbor));
    } else if (cbor.currentToken() != JsonToken.VALUE_EMBEDDED_OBJECT) {
      json.copyCurrentEvent(cbor);
    } else if (cbor.getEmbeddedObject() instanceof byte[] bytes) {
      json.writeBinary(bytes);
    } else {
      throw Refusal.undecodable("the CBOR has a simple value that JSON lacks");
    }
  }

  private static String number(JsonParser cbor) throws IOException, Refusal {
    return switch (cbor.getNumberType()) {
      case INT, LONG -> Long.toString(cbor.getLongValue());
      case FLOAT -> JsonSlice.ofFloat(cbor.getFloatValue()).toString();
      case DOUBLE -> JsonSlice.ofDouble(cbor.getDoubleValue()).toString();
      case BIG_INTEGER, BIG_DECIMAL -> {
        BigDecimal value = cbor.getDecimalValue();
        if (value.unscaledValue().bitLength() > MAX_NUMBER_BITS) {
          throw Refusal.undecodable("a number has more than " + MAX_NUMBER_BITS + " bits");
        }
        yield value.toString();
      }
    };
  }
}
