package io.headwater.modbus.link;

import com.fazecast.jSerialComm.SerialPort;
import com.fazecast.jSerialComm.SerialPortInvalidPortException;
import com.google.common.util.concurrent.Uninterruptibles;
import io.headwater.modbus.link.ReadFailure.Kind;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/** An open serial port. Only this class loads jSerialComm and its native library. */
final class SerialDevice {
  /** The shortest wait that a port can be set to. */
  private static final int READ_WAIT_MILLIS = 100;

  private static final Duration EXIT_WAIT = Duration.ofSeconds(1);

  private static final int EPERM = 1;
  private static final int EAGAIN = 11;
  private static final int EACCES = 13;
  private static final int EBUSY = 16;

  /** The library's own refusal of a port that this process holds has no error code. */
  private static final Set<String> OPEN_PATHS = ConcurrentHashMap.newKeySet();

  /** Each native call holds the read lock. The exit takes the write lock, and keeps it. */
  private static final ReadWriteLock EXIT = new ReentrantReadWriteLock();

  static {
    // As it loads, the library empties a folder of this name in /tmp, and follows links in it.
    System.getProperties().putIfAbsent("fazecast.jSerialComm.appid", UUID.randomUUID().toString());
    SerialPort.addShutdownHook(new Thread(SerialDevice::blockCalls));
  }

  private final SerialPort port;

  private SerialDevice(SerialPort port) {
    this.port = port;
  }

  /** Opens the port, and locks it against other programs that lock. */
  static SerialDevice open(Endpoint.Serial settings) throws ReadFailure {
    SerialPort port;
    try {
      // Given a path that is missing, the library would try its last part in /dev.
      String path = settings.device().toRealPath().toString();
      port = call(() -> SerialPort.getCommPort(path));
    } catch (AccessDeniedException e) {
      throw notOpened(EACCES);
    } catch (IOException | SerialPortInvalidPortException e) {
      throw new ReadFailure(
          Kind.UNREACHABLE,
          "there is no serial port " + settings.device(),
          "Plug the adapter in. Its name in /dev/serial/by-id stays the same when it is"
              + " replugged.");
    }
    int parity =
        switch (settings.parity()) {
          case NONE -> SerialPort.NO_PARITY;
          case EVEN -> SerialPort.EVEN_PARITY;
          case ODD -> SerialPort.ODD_PARITY;
        };
    int stopBits = settings.stopBits() == 1 ? SerialPort.ONE_STOP_BIT : SerialPort.TWO_STOP_BITS;
    port.setComPortParameters(settings.baud(), Byte.SIZE, stopBits, parity, settings.rs485());
    if (!settings.rs485()) {
      // Otherwise the library switches off the RS-485 mode that the system has set.
      port.disableRs485ModeControl();
    }
    port.setComPortTimeouts(SerialPort.TIMEOUT_READ_SEMI_BLOCKING, READ_WAIT_MILLIS, 0);
    if (!OPEN_PATHS.add(port.getSystemPortPath())) {
      throw notOpened(EBUSY);
    }
    if (!call(() -> port.openPort(/* safetySleepTime= */ 0))) {
      OPEN_PATHS.remove(port.getSystemPortPath());
      throw notOpened(call(port::getLastErrorCode));
    }
    return new SerialDevice(port);
  }

  boolean hasInput() throws IOException {
    return check(call(port::bytesAvailable)) > 0;
  }

  /** Discards what has come in or not yet gone out, and tells whether anything had come in. */
  boolean discard() throws IOException {
    boolean hadInput = hasInput();
    call(port::flushIOBuffers);
    return hadInput;
  }

  void write(byte[] bytes) throws IOException {
    if (call(() -> port.writeBytes(bytes, bytes.length)) != bytes.length) {
      throw failed();
    }
  }

  /** Reads what has come, after waiting briefly for a first byte. Returns how many it read. */
  int read(byte[] buffer, int offset) throws IOException {
    int read = check(call(() -> port.readBytes(buffer, buffer.length - offset, offset)));
    if (read == 0) {
      // An unplugged port reads as a quiet one does, but fails this call.
      check(call(port::bytesAvailable));
    }
    return read;
  }

  void close() {
    call(port::closePort);
    OPEN_PATHS.remove(port.getSystemPortPath());
  }

  /** At the exit, the library would close and free the ports under the polls that use them. */
  @SuppressWarnings("CheckReturnValue") // A call that is stuck must not stop the exit.
  private static void blockCalls() {
    Uninterruptibles.tryLockUninterruptibly(EXIT.writeLock(), EXIT_WAIT);
  }

  private static <T> T call(Supplier<T> nativeCall) {
    EXIT.readLock().lock();
    try {
      return nativeCall.get();
    } finally {
      EXIT.readLock().unlock();
    }
  }

  private int check(int result) throws IOException {
    if (result < 0) {
      throw failed();
    }
    return result;
  }

  private IOException failed() {
    return new IOException("the serial port failed with error " + call(port::getLastErrorCode));
  }

  private static ReadFailure notOpened(int errno) {
    return switch (errno) {
      case EPERM, EACCES ->
          new ReadFailure(
              Kind.UNREACHABLE,
              "this user may not open the serial port",
              "Add the user to the port's group, which is usually dialout. Under systemd, the unit"
                  + " also needs a DeviceAllow line for this kind of port.");
      case EAGAIN, EBUSY ->
          new ReadFailure(
              Kind.UNREACHABLE,
              "the serial port is in use",
              "A running gateway holds its ports, and `headwater status` shows how they do. Sources"
                  + " share a port only if they name it by the same path.");
      default ->
          new ReadFailure(
              Kind.UNREACHABLE,
              "cannot open the serial port: error " + errno,
              "Check that the path is a serial port, and that it supports the settings in `url`.");
    };
  }
}
