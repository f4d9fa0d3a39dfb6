package io.headwater.modbus.link;

import com.digitalpetri.modbus.ModbusPduSerializer.DefaultRequestSerializer;
import com.digitalpetri.modbus.exceptions.ModbusException;
import com.digitalpetri.modbus.pdu.ModbusRequestPdu;
import com.digitalpetri.modbus.pdu.ReadCoilsRequest;
import com.digitalpetri.modbus.pdu.ReadDiscreteInputsRequest;
import com.digitalpetri.modbus.pdu.ReadHoldingRegistersRequest;
import com.digitalpetri.modbus.pdu.ReadInputRegistersRequest;
import io.headwater.modbus.point.Span;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The part of a request or a reply that TCP and RTU have in common. */
final class Pdus {
  static final int REQUEST_BYTES = 5;

  /** The function and the byte count, or the function and the code of an exception. */
  static final int REPLY_HEAD_BYTES = 2;

  private Pdus() {}

  /** The only requests that this module can make. */
  static byte[] request(Span span) {
    ModbusRequestPdu request =
        switch (span.area()) {
          case COIL -> new ReadCoilsRequest(span.address(), span.count());
          case DISCRETE -> new ReadDiscreteInputsRequest(span.address(), span.count());
          case INPUT -> new ReadInputRegistersRequest(span.address(), span.count());
          case HOLDING -> new ReadHoldingRegistersRequest(span.address(), span.count());
        };
    byte[] pdu = new byte[REQUEST_BYTES];
    try {
      DefaultRequestSerializer.INSTANCE.encode(request, ByteBuffer.wrap(pdu));
    } catch (ModbusException e) {
      throw new IllegalStateException("the library cannot encode a read", e);
    }
    return pdu;
  }

  /** The data of a reply. The library's decoders would take one of any size. */
  static byte[] data(byte[] reply, Span asked) throws ReadFailure {
    if (reply.length != REPLY_HEAD_BYTES + asked.bytes() || (reply[1] & 0xFF) != asked.bytes()) {
      throw ReadFailure.malformedReply();
    }
    return Arrays.copyOfRange(reply, REPLY_HEAD_BYTES, reply.length);
  }
}
