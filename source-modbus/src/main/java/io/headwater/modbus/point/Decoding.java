package io.headwater.modbus.point;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.headwater.core.json.JsonSlice;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** How a point's bytes, most significant first, become its JSON value. */
public sealed interface Decoding {
  JsonSlice decode(byte[] bytes) throws NoValueException;

  /** The device answered, but its bytes hold no value of the point's type. */
  final class NoValueException extends Exception {
    private static final long serialVersionUID = 1L;

    NoValueException(String why) {
      super(why, null, false, false);
    }
  }

  /** One bit, or with no {@code bit}, whether any is set. */
  record Flag(@Nullable Integer bit) implements Decoding {
    @Override
    public JsonSlice decode(byte[] bytes) {
      BigInteger bits = new BigInteger(1, bytes);
      return JsonSlice.of(Boolean.toString(bit == null ? bits.signum() != 0 : bits.testBit(bit)));
    }
  }

  /** An integer in {@code width} bits, of which the least significant is {@code lowBit}. */
  record Whole(boolean isSigned, int lowBit, int width, Scaling scaling) implements Decoding {
    @Override
    public JsonSlice decode(byte[] bytes) {
      BigInteger range = BigInteger.ONE.shiftLeft(width);
      BigInteger value = new BigInteger(1, bytes).shiftRight(lowBit).mod(range);
      if (isSigned && value.testBit(width - 1)) {
        value = value.subtract(range);
      }
      return JsonSlice.of(scaling.apply(new BigDecimal(value)).toPlainString());
    }
  }

  /** An IEEE 754 number of either size, taken as the shortest decimal that stands for it. */
  record Floating(Scaling scaling) implements Decoding {
    @Override
    public JsonSlice decode(byte[] bytes) throws NoValueException {
      ByteBuffer buffer = ByteBuffer.wrap(bytes);
      boolean isSingle = bytes.length == Float.BYTES;
      double value = isSingle ? buffer.getFloat() : buffer.getDouble();
      if (!Double.isFinite(value)) {
        throw new NoValueException("the value is " + value);
      }
      // Java 17's own toString sometimes adds digits.
      String shortest =
          isSingle
              ? NumberOutput.toString((float) value, true)
              : NumberOutput.toString(value, true);
      if (scaling.equals(Scaling.NONE)) {
        return JsonSlice.of(shortest);
      }
      // An offset on 1e300 would otherwise give 300 digits.
      BigDecimal scaled = scaling.apply(new BigDecimal(shortest)).round(MathContext.DECIMAL128);
      return JsonSlice.of(scaled.toString());
    }
  }

  /** Text that ends at the first zero byte, less the spaces that pad it. */
  record Characters(Charset charset) implements Decoding {
    @Override
    public JsonSlice decode(byte[] bytes) throws NoValueException {
      int end = 0;
      while (end < bytes.length && bytes[end] != 0) {
        end++;
      }
      try {
        ByteBuffer text = ByteBuffer.wrap(bytes, 0, end);
        return JsonSlice.string(charset.newDecoder().decode(text).toString().stripTrailing());
      } catch (CharacterCodingException e) {
        throw new NoValueException("the text is not " + charset);
      }
    }
  }

  /** Multiplies and then adds, in decimal. */
  record Scaling(BigDecimal scale, BigDecimal offset) {
    public static final Scaling NONE = new Scaling(BigDecimal.ONE, BigDecimal.ZERO);

    BigDecimal apply(BigDecimal raw) {
      return raw.multiply(scale).add(offset);
    }
  }
}
