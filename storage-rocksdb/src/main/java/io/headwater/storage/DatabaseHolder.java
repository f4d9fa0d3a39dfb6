package io.headwater.storage;

import java.io.IOException;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lends the database to any thread, and never closes it under one: that would crash the JVM. */
final class DatabaseHolder {
  private static final Logger LOG = LoggerFactory.getLogger(DatabaseHolder.class);

  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private @Nullable Database database;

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

  <T> T call(Use<T> use) throws IOException {
    lock.readLock().lock();
    try {
      if (database == null) {
        throw new IOException("the store is not open");
      }
      return use.apply(database);
    } catch (RocksDBException e) {
      throw new IOException(e.getMessage(), e);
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
        database.close();
      }
    } catch (RocksDBException e) {
      // All that was acknowledged is synced already, so this loses nothing.
      LOG.debug("The store did not close cleanly", e);
    } finally {
      database = next;
      lock.writeLock().unlock();
    }
  }
}
