package io.headwater.modbus.link;

import com.digitalpetri.modbus.MbapHeader;
import com.digitalpetri.modbus.ModbusTcpFrame;
import io.headwater.core.model.FatalErrors;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes only the reply to the latest request on to the library's client. That client checks no
 * unit, and queues and logs every stray frame. Netty's thread runs this.
 */
final class ReplyFilter extends ChannelDuplexHandler {
  private final Consumer<Boolean> onClose;
  private @Nullable ModbusTcpFrame awaited;

  /** {@code onClose} is told whether a request was left unanswered. */
  ReplyFilter(Consumer<Boolean> onClose) {
    this.onClose = onClose;
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise)
      throws Exception {
    awaited = (ModbusTcpFrame) message;
    super.write(context, message, promise);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (awaited != null && answers(((ModbusTcpFrame) message).header(), awaited.header())) {
      awaited = null;
      context.fireChannelRead(message);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    onClose.accept(awaited != null);
    context.fireChannelInactive();
  }

  /** A reset is an everyday event, for which the library would log a stack trace. */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    FatalErrors.check(cause);
    context.close();
  }

  /** A device that has no units behind it may put 0 or 255 in place of the one asked. */
  private static boolean answers(MbapHeader reply, MbapHeader request) {
    return reply.transactionId() == request.transactionId()
        && reply.protocolId() == request.protocolId()
        && (reply.unitId() == request.unitId() || reply.unitId() == 0 || reply.unitId() == 255);
  }
}
