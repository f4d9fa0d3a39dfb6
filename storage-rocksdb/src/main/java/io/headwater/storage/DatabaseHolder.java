package io.headwater.storage;

import java.io.IOException;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lends the database to any thread, and never closes it under one: that would crash the JVM. */
final class DatabaseHolder {
  private static final Logger LOG = LoggerFactory.getLogger(DatabaseHolder.class);

  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private @Nullable Database database;
  private volatile Consumer<Exception> onDamage = damage -> {};

  /** Work that needs the database. It must not keep any handle. */
  @FunctionalInterface
  interface Use<T> {
    T apply(Database database) throws IOException, RocksDBException;
  }

  /** Like {@link Use}, with no result. */
  @FunctionalInterface
  interface Task {
    void run(Database database) throws IOException, RocksDBException;
  }

  /** Ends with {@link #replace}. */
  @FunctionalInterface
  interface Reopening {
    void run() throws IOException;
  }

  /** Whether a failure shows damaged files. A full disk or an I/O error does not. */
  static boolean isDamage(Throwable failure) {
    if (failure instanceof RocksDBException rocks && rocks.getStatus() != null) {
      // RocksDB's Java status has no code for a file that is gone.
      return rocks.getStatus().getCode() == Status.Code.Corruption
          || String.valueOf(rocks.getMessage()).endsWith(".sst: No such file or directory");
    }
    Throwable cause = failure.getCause();
    return failure instanceof DamagedValueException || (cause != null && isDamage(cause));
  }

  /** The listener is told on the thread that met the damage, before that database can close. */
  void onDamage(Consumer<Exception> listener) {
    onDamage = listener;
  }

  <T> T call(Use<T> use) throws IOException {
    lock.readLock().lock();
    try {
      if (database == null) {
        throw new IOException("the store is not open");
      }
      return use.apply(database);
    } catch (RocksDBException | IOException e) {
      if (isDamage(e)) {
        onDamage.accept(e);
      }
      throw e instanceof IOException io ? io : new IOException(e.getMessage(), e);
    } finally {
      lock.readLock().unlock();
    }
  }

  void run(Task task) throws IOException {
    call(
        open -> {
          task.run(open);
          return true;
        });
  }

  /** Closes the database that is held, if any, and holds the next. */
  void replace(@Nullable Database next) {
    lock.writeLock().lock();
    try {
      if (database != null) {
        close(database);
      }
    } finally {
      database = next;
      lock.writeLock().unlock();
    }
  }

  /** Closes the database, and keeps its users waiting while a task opens the next. */
  void withoutUsers(Reopening task) throws IOException {
    lock.writeLock().lock();
    try {
      replace(null);
      task.run();
    } finally {
      lock.writeLock().unlock();
    }
  }

  static void close(Database database) {
    try {
      database.close();
    } catch (RocksDBException e) {
      // All that was acknowledged is synced already, so this loses nothing.
      LOG.debug("The store did not close cleanly", e);
    }
  }
}
